/* Plain boids on a uniform grid with OpenMP: a counting sort, then the three rules for all in range. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct { float x, y, z; } Vec;

static inline Vec add(Vec a, Vec b) { return (Vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec sub(Vec a, Vec b) { return (Vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec scale(Vec a, float k) { return (Vec){a.x * k, a.y * k, a.z * k}; }

/* Leaves the animals in the order of their cells, which suits the next tick. */
void tick(int count, Vec *position, Vec *velocity, float radius, float dt) {
    Vec low = position[0], high = low;
    for (int i = 0; i < count; i++) {
        Vec p = position[i];
        low = (Vec){fminf(low.x, p.x), fminf(low.y, p.y), fminf(low.z, p.z)};
        high = (Vec){fmaxf(high.x, p.x), fmaxf(high.y, p.y), fmaxf(high.z, p.z)};
    }
    /* A rim of empty cells saves checking the edges. */
    Vec size = scale(sub(high, low), 1 / radius);
    long columns = size.x + 4, rows = size.y + 4, cells = columns * rows * (long)(size.z + 4);
    int *start = calloc(cells + 2, sizeof(int)), *cell = malloc(2 * count * sizeof(int)), *home = cell + count;
    Vec *place = malloc(2 * count * sizeof(Vec)), *motion = place + count;
    for (int i = 0; i < count; i++) {
        Vec at = scale(sub(position[i], low), 1 / radius);
        cell[i] = (((int)at.z + 1) * rows + (int)at.y + 1) * columns + (int)at.x + 1;
        start[cell[i] + 2]++;
    }
    for (long c = 0; c < cells; c++) start[c + 2] += start[c + 1];
    for (int i = 0; i < count; i++) {
        int slot = start[cell[i] + 1]++;
        place[slot] = position[i], motion[slot] = velocity[i], home[slot] = cell[i];
    }
#pragma omp parallel for schedule(dynamic, 512)
    for (int i = 0; i < count; i++) {
        Vec away = {0}, faster = {0}, toward = {0};
        int found = 0;
        for (int run = 0; run < 9; run++) {
            long middle = home[i] + ((run / 3 - 1) * rows + run % 3 - 1) * columns;
            for (int j = start[middle - 1]; j < start[middle + 2]; j++) {
                Vec way = sub(place[j], place[i]);
                float squared = way.x * way.x + way.y * way.y + way.z * way.z;
                if (squared < radius * radius && j != i) {
                    away = sub(away, scale(way, 1 / (squared + 1e-12f)));
                    faster = add(faster, sub(motion[j], motion[i]));
                    toward = add(toward, way);
                    found++;
                }
            }
        }
        Vec force = add(away, scale(add(faster, toward), 1.0f / (found + !found)));
        velocity[i] = add(motion[i], scale(force, dt));
        position[i] = add(place[i], scale(velocity[i], dt));
    }
    free(start), free(cell), free(place);
}
