/* replay PACK SECONDS THREADS: run a pack with a threat that sweeps to and fro, and print the hash.
 * support/replays.py does the same in Python, and replay.mjs in JavaScript. */
#include "common.h"

int main(int count, char **arguments) {
    REQUIRE(count == 4);
    size_t size;
    void *pack = read_file(arguments[1], &size);
    teem_world *world = teem_open_with(pack, size, &(teem_options){.threads = atoi(arguments[3])});
    free(pack);
    REQUIRE(world);

    int64_t animals = teem_animal_count(world, 0);
    double *positions = malloc(3 * sizeof(double) * (size_t)animals);
    REQUIRE(teem_read_positions(world, 0, positions, animals) == 0);
    int32_t threat = teem_add_threat(world, positions, 6, TEEM_RUN_AWAY, "player");
    for (int frame = 0; frame < 60 * atoi(arguments[2]); frame++) {
        double at[] = {positions[0] + (abs(frame % 640 - 320) - 160) / 16.0, positions[1], positions[2]};
        REQUIRE(teem_move(world, threat, at, 1) == 0 && teem_step(world, 1 / 60.0) == 0);
    }
    puts(teem_state_hash(world));
    teem_close(world);
    free(positions);
    return 0;
}
