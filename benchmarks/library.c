/* library PACK EDIT FRAMES: print the milliseconds of a frame that makes one kind of edit, on one thread.
 *
 * It is the best mean of five runs, in the processor's time. */
#include <string.h>
#include <time.h>

#include "../tests/library/programs/common.h"

enum { RUNS = 5, CARS = 50 };

static void edit(teem_world *world, const char *kind, const int32_t *cars, int frame) {
    static int32_t newcomer = -1;
    if (!strcmp(kind, "wind")) REQUIRE(teem_set_number(world, TEEM_WORLD, "wind.speed", 3 + frame / 100.0) == 0);
    if (!strcmp(kind, "setting")) REQUIRE(teem_set_number(world, 0, "behaviors.cohesion", 1 + frame / 100.0) == 0);
    if (!strcmp(kind, "group")) {
        if (newcomer >= 0) teem_remove_group(world, newcomer);
        newcomer = teem_add_group(world, "pigeon", "new", &(teem_spawn){.count = 10, .at = (double[]){0, 0, 60}});
        REQUIRE(newcomer >= 0);
    }
    for (int car = 0; car < CARS && !strcmp(kind, "moving"); car++) {
        REQUIRE(teem_move(world, cars[car], (double[]){8 * car - 200 + frame / 10.0, 0, 0.75}, 1) == 0);
    }
}

int main(int count, char **arguments) {
    REQUIRE(count == 4);
    size_t size;
    void *pack = read_file(arguments[1], &size);
    teem_world *world = teem_open_with(pack, size, &(teem_options){.threads = 1});
    const char *kind = arguments[2];
    int32_t cars[CARS] = {0}, frames = atoi(arguments[3]);
    for (int car = 0; car < CARS && (!strcmp(kind, "moving") || !strcmp(kind, "parked")); car++) {
        cars[car] = teem_add_box(world, (double[]){4, 2, 1.5}, &(teem_solid_def){.at = {8 * car - 200, 0, 0.75}});
    }
    double best = 1e9;
    for (int run = 0; run < RUNS; run++) {
        clock_t start = clock();
        for (int frame = 0; frame < frames; frame++) {
            edit(world, kind, cars, run * frames + frame);
            REQUIRE(teem_step(world, 1 / 60.0) == 0);
        }
        double ms = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC / frames;
        best = ms < best ? ms : best;
    }
    printf("%f\n", best);
    teem_close(world);
    free(pack);
    return 0;
}
