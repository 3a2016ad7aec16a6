/* What the test programs share. */
#include <stdio.h>
#include <stdlib.h>

#include "teem.h"

#define REQUIRE(condition)                                                                       \
    do {                                                                                         \
        if (!(condition)) {                                                                      \
            fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, teem_last_error());      \
            exit(1);                                                                             \
        }                                                                                        \
    } while (0)

static inline void *read_file(const char *name, size_t *size) {
    FILE *file = fopen(name, "rb");
    REQUIRE(file && fseek(file, 0, SEEK_END) == 0);
    *size = (size_t)ftell(file);
    void *data = malloc(*size + !*size);
    REQUIRE(data && fseek(file, 0, SEEK_SET) == 0 && fread(data, 1, *size, file) == *size);
    fclose(file);
    return data;
}
