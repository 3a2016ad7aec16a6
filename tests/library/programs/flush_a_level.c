/* flush_a_level PACK TRIANGLES TRACKS: a game with only the presets' pack, and a level of its own.
 *
 * Pigeons fly and land, and then a threat visits those that sit. It writes each tick's positions to TRACKS, and
 * prints the perches, the landings, the take-offs under threat, and the flushes. */
#include "common.h"

enum { PIGEONS = 60, CALM_TICKS = 60 * 60, TICKS = 90 * 60 };

int main(int count, char **arguments) {
    REQUIRE(count == 4);
    size_t pack_size, level_size;
    void *pack = read_file(arguments[1], &pack_size);
    float *xyz = read_file(arguments[2], &level_size);
    int64_t triangles = (int64_t)(level_size / (9 * sizeof *xyz));
    teem_world *world = teem_create(pack, pack_size, NULL, NULL);
    REQUIRE(teem_add_triangles(world, xyz, 3 * triangles, NULL, triangles, &(teem_solid_def){.is_level = 1}) >= 0);
    free(pack), free(xyz);
    int32_t pigeons = teem_add_group(world, "pigeon", NULL, &(teem_spawn){.count = PIGEONS});
    int32_t cat = teem_add_threat(world, (double[]){1e4, 0, 0}, 5, TEEM_RUN_AWAY, NULL);
    FILE *tracks = fopen(arguments[3], "wb");
    REQUIRE(pigeons >= 0 && cat >= 0 && tracks);

    long seen[2][TEEM_LEFT + 1] = {{0}};
    double positions[3 * PIGEONS], last_landing[3] = {0};
    for (int tick = 0; tick < TICKS; tick++) {
        teem_event events[4 * PIGEONS];
        if (tick >= CALM_TICKS && tick % 120 == 0) REQUIRE(teem_move(world, cat, last_landing, 1) == 0);
        REQUIRE(teem_step(world, 1 / 60.0) == 0 && teem_read_events(world, events, 4 * PIGEONS) == 0);
        for (teem_event *event = events; event < events + teem_event_count(world); event++) {
            seen[tick >= CALM_TICKS][event->kind]++;
            for (int axis = 0; axis < 3 && event->kind == TEEM_LANDED; axis++) last_landing[axis] = event->position[axis];
        }
        REQUIRE(teem_read_positions(world, pigeons, positions, PIGEONS) == 0);
        REQUIRE(fwrite(positions, sizeof positions, 1, tracks) == 1);
    }
    printf("%ld %ld %ld %ld\n", (long)teem_perch_count(world), seen[0][TEEM_LANDED], seen[1][TEEM_TOOK_OFF], seen[1][TEEM_FLUSHED]);
    teem_close(world);
    return fclose(tracks);
}
