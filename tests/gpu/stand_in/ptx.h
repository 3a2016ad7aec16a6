/* What translated kernels share with the driver. Every register is a uint64_t that holds a value's bits. */

#include <math.h>
#include <stdint.h>

#define GLOBAL_MEMORY (1ull << 56)
/* Added to the host's address of a thread's stack or a kernel's constants. */
#define OWN_MEMORY (2ull << 56)

typedef struct { uint32_t tid, ntid, ctaid, nctaid; } Thread;

void *at(uint64_t address, unsigned size, int is_global);
void fail(const char *what, uint64_t address);

#define F32(bits) ((union { uint32_t b; float f; }){.b = (bits)}.f)
#define F64(bits) ((union { uint64_t b; double f; }){.b = (bits)}.f)
#define BITS32(value) ((union { float f; uint32_t b; }){.f = (value)}.b)
#define BITS64(value) ((union { double f; uint64_t b; }){.f = (value)}.b)

/* A card saturates, and makes 0 of NaN. */
#define WHOLE(type, value, least, most) \
    (isnan(value) ? (type)0 : (value) <= (double)(least) ? (type)(least) : (value) >= (double)(most) ? (type)(most) : (type)(value))

static inline uint64_t reversed(uint64_t bits, int width) {
    uint64_t result = 0;
    for (int bit = 0; bit < width; bit++) result = result << 1 | (bits >> bit & 1);
    return result;
}

static inline uint64_t low_bits(uint64_t count) { return count > 63 ? ~0ull : (1ull << count) - 1; }

static inline int64_t atomic_min(int64_t *place, int64_t value) {
    int64_t old = *place;
    while (value < old && !__atomic_compare_exchange_n(place, &old, value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
    return old;
}
