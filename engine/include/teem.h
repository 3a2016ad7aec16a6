/* teem fills a world with life. This header is the reference of its C API, and docs/embedding.md is the guide.
 *
 * Units are meters and seconds. X points east, Y north and Z up. A 2D world lies in the XY plane.
 *
 * An `int` result is 0 on success, and otherwise a `teem_status`. A count or an id is -1 on failure, a pointer
 * is NULL, and a `double` is NaN. A call that fails has changed nothing, and `teem_last_error` says why.
 *
 * A struct that is all zeros holds the defaults. What a call is given is copied, so it needn't outlive the call.
 * Use a world from one thread at a time. Separate worlds share nothing.
 */
#ifndef TEEM_H
#define TEEM_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(TEEM_BUILDING)
#define TEEM_API __declspec(dllexport)
#elif defined(TEEM_BUILDING)
#define TEEM_API __attribute__((visibility("default")))
#else
#define TEEM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct teem_world teem_world;

typedef enum teem_status {
    TEEM_OK,
    TEEM_FAULT,    /* A fault in teem itself. Close the world, and please report the message. */
    TEEM_REFUSED,  /* A bad argument, a stale id or a bad pack. */
    TEEM_NO_MEMORY /* The allocator gave NULL. The world is whole, and the call can be tried again. */
} teem_status;

/* Why the last call on this thread failed, as UTF-8. It is good until the thread's next call. */
TEEM_API const char *teem_last_error(void);

/* The release, such as "1.2.0". */
TEEM_API const char *teem_version(void);

/* ---- Opening, stepping and saving ---- */

typedef void teem_task(void *argument, intptr_t share);

typedef struct teem_options {
    /* At most this many threads share a tick. By default, one for each core. Any number gives the same result. */
    int32_t threads;
    /* The host's allocator, whose blocks are aligned to 16 bytes. It is called only on the caller's thread. */
    void *(*allocate)(size_t size, void *context);
    void (*free)(void *block, void *context);
    /* The host's task system, in place of teem's threads. It calls `task(argument, share)` for each share
     * from 0 up to `shares`, on any threads and in any order, and returns once all have returned. */
    void (*parallel_for)(void *context, teem_task *task, void *argument, intptr_t shares);
    void *context;
} teem_options;

/* Open the world in a pack or a save. */
TEEM_API teem_world *teem_open(const void *pack, size_t size);
TEEM_API teem_world *teem_open_with(const void *pack, size_t size, const teem_options *options);

typedef enum teem_view {
    TEEM_3D,
    TEEM_TOP_VIEW,     /* All is flat, and solids are walls. */
    TEEM_SIDE_VIEW,    /* Y is height. */
    TEEM_OVERHEAD_VIEW /* The ground is at z = 0. Fliers and solids have heights, and water is 20 m deep. */
} teem_view;

typedef struct teem_world_def {
    int64_t seed;
    double tick_rate;     /* Ticks a second, from 1 to 10,000. By default, 60. */
    double view_distance; /* This near the observer nothing slows, in m. Twice as far, all sleep. By default, 200. */
    double chunk_size;    /* The side of a chunk of ground, in m. Without it, the world takes no chunks. */
    int32_t chunk_samples; /* The heights along a chunk's side, both edges included. By default, 65. */
    int32_t view;         /* A `teem_view`. */
} teem_world_def;

/* Make an empty world that has a pack's species. `def` and `options` may be NULL. */
TEEM_API teem_world *teem_create(const void *pack, size_t size, const teem_world_def *def, const teem_options *options);

/* Free a world, which must not be used again. NULL is allowed. */
TEEM_API void teem_close(teem_world *world);

/* Run the whole ticks that `dt` seconds pay for, and carry the rest over. After a long frame it catches up by
 * the world's `max_catch_up` at most, which by default is 0.25 s. */
TEEM_API int teem_step(teem_world *world, double dt);

/* A `teem_view`, and the ticks in a second. */
TEEM_API int32_t teem_world_view(teem_world *world);
TEEM_API double teem_tick_rate(teem_world *world);

/* In an overhead view, how far up the screen each meter of height is drawn, from 0 to 4. It starts at 1. */
TEEM_API int teem_set_lift(teem_world *world, double lift);

/* The ticks so far, and the seconds at the last of them. */
TEEM_API int64_t teem_tick(teem_world *world);
TEEM_API double teem_time(teem_world *world);

/* A digest of the state, which is the same on every platform and in Python.
 * This text, and all others that a world gives, are good until the next call on that world. */
TEEM_API const char *teem_state_hash(teem_world *world);

/* The world as a pack, which is good until the next call on it. Without the bodies it is much smaller. */
TEEM_API const void *teem_save(teem_world *world, int32_t with_bodies, int64_t *size);

/* ---- Groups and animals ----
 *
 * A pack's groups have the ids from 0 up, and each new group has the next. No id is used twice. */

TEEM_API int32_t teem_species_count(teem_world *world);
TEEM_API const char *teem_species_name(teem_world *world, int32_t index);
/* Take in another pack's species, which then come first among those of one name. One that the world has already,
 * with the same settings, only takes that pack's bodies and sprites, which may be finer ones. */
TEEM_API int teem_add_species(teem_world *world, const void *pack, size_t size);
/* It is 0 for a species of the world's own pack, and above that for one that was added later. */
TEEM_API int32_t teem_species_source(teem_world *world, int32_t index);

TEEM_API int32_t teem_group_count(teem_world *world);
/* The id of the group at an index from 0 up to their count. */
TEEM_API int32_t teem_group_at(teem_world *world, int32_t index);
TEEM_API int32_t teem_find_group(teem_world *world, const char *name);
TEEM_API const char *teem_group_name(teem_world *world, int32_t group);
/* The index of the species that it began as. */
TEEM_API int32_t teem_group_species(teem_world *world, int32_t group);

typedef struct teem_spawn {
    int64_t count;            /* By default, the species' density fills the ground that suits it. */
    const double *at;         /* x, y and z. A z of NaN is the species' own height. By default, where it suits. */
    double radius;            /* They start within this of `at`, in m. By default, room enough. */
    const double *positions;  /* x, y and z for each of `count`, in place of `at` and `radius`. */
    const double *velocities; /* x, y and z for each of `count`, in m/s. By default they cruise. */
    int32_t is_seated;        /* They start on free perches. */
} teem_spawn;

/* Add a group and return its id. A NULL `name` is the species' own, and a NULL `spawn` leaves it empty. */
TEEM_API int32_t teem_add_group(teem_world *world, const char *species, const char *name, const teem_spawn *spawn);
TEEM_API int teem_remove_group(teem_world *world, int32_t group);

/* Add animals and return how many. They come last in id order. */
TEEM_API int64_t teem_add_animals(teem_world *world, int32_t group, const teem_spawn *spawn);
TEEM_API int teem_remove_animals(teem_world *world, int32_t group, const int64_t *ids, int64_t count);

/* ---- Settings ----
 *
 * `path` is a setting as a species file has it, such as "flight.speed", "behaviors.cohesion.weight" or
 * "modes.tight.cohesion". A behavior that the group lacks is added. With `TEEM_WORLD` for the group, it is
 * "wind.speed", "current.direction" and so on. docs/settings.md lists them all, with their units and ranges. */

#define TEEM_WORLD (-1)

/* A switch is 0 or 1. */
TEEM_API int teem_set_number(teem_world *world, int32_t group, const char *path, double value);
/* A point, a pair, or x, y and z for each point of a path. A count of 0 unsets it, as for a calm "wind". */
TEEM_API int teem_set_numbers(teem_world *world, int32_t group, const char *path, const double *values, int32_t count);
/* A word or a name. Several names have commas between them. */
TEEM_API int teem_set_text(teem_world *world, int32_t group, const char *path, const char *text);
/* It also reads "body.length" and "body.radius", in m before `scale`. */
TEEM_API double teem_get_number(teem_world *world, int32_t group, const char *path);
/* The name of its routine, such as "perching", which says what keys the table "routine" has. */
TEEM_API const char *teem_routine(teem_world *world, int32_t group);

/* Blend over `blend` seconds into one of the species' modes, into "cluster", or back to "free". "cluster" circles
 * the marker, threat or solid that `around` names, or "observer". With NULL it circles the group's own point. */
TEEM_API int teem_set_mode(teem_world *world, int32_t group, const char *mode, double blend, const char *around);
TEEM_API const char *teem_mode(teem_world *world, int32_t group);

/* Set the hour, from 0 to 24, and the seconds that a whole day takes. Animals then keep their hours. */
TEEM_API int teem_set_day(teem_world *world, double hour, double length);
TEEM_API double teem_hour(teem_world *world);

/* ---- The player, and things that animals react to ----
 *
 * A point is x, y and z. In this part, a z of NaN stands for every height. Things of all kinds share one run of
 * ids. A NULL `name` makes one up. */

/* Where the player or the camera is, or NULL for nowhere. Far from it animals slow and sleep. */
TEEM_API int teem_set_observer(teem_world *world, const double *at);

/* A tick does no more work than this many animals at the full rate, or with 0 has no limit. Animals that are far
 * from the observer or out of its sight give way, and those that are near and seen never do. */
TEEM_API int teem_set_budget(teem_world *world, int64_t budget);
TEEM_API int64_t teem_budget(teem_world *world);

/* Frighten the animals within `radius` once. They scatter, and those that sit take off. */
TEEM_API int teem_startle(teem_world *world, const double *at, double radius);

typedef enum teem_threat_style { TEEM_RUN_AWAY, TEEM_RUN_AROUND, TEEM_WARY } teem_threat_style;

/* Something that animals mind when they are within `radius`. Move it at each frame.
 * With `TEEM_WARY` they mind how fast and how directly it comes, and tame ones let it come nearer. */
TEEM_API int32_t teem_add_threat(teem_world *world, const double *at, double radius, int32_t style, const char *name);
TEEM_API int teem_change_threat(teem_world *world, int32_t id, double radius, int32_t style);

/* A point that frightens nobody, which behaviors and modes can follow by its name. */
TEEM_API int32_t teem_add_marker(teem_world *world, const double *at, const char *name);

typedef struct teem_trigger_def {
    double at[3];
    double radius;      /* That of a ball, in m. */
    double size[3];     /* The sides of a box instead, in m. */
    double blend;       /* How long a switch takes, in s. By default, 1. */
    const char *mode;   /* The mode while somebody is inside. Without one it only makes events. */
    const char *leave;  /* The mode once nobody is. By default, "free". */
    const char *groups; /* Their names, with commas between. By default, all that have the mode. */
    const char *by;     /* "observer" or a threat's name. By default, any of them. */
    const char *name;
} teem_trigger_def;

/* A zone that switches modes while the observer or a threat is inside. */
TEEM_API int32_t teem_add_trigger(teem_world *world, const teem_trigger_def *def);

typedef enum teem_noun { TEEM_THREAT, TEEM_MARKER, TEEM_TRIGGER, TEEM_SOLID, TEEM_PERCH, TEEM_LURE, TEEM_REGION } teem_noun;

/* The id of a named thing, such as one that came with the pack. `noun` is a `teem_noun`. */
TEEM_API int32_t teem_find(teem_world *world, int32_t noun, const char *name);
TEEM_API const char *teem_name(teem_world *world, int32_t id);

/* How many things there are of all kinds, and the id of the one at an index from 0 up to that. */
TEEM_API int32_t teem_thing_count(teem_world *world);
TEEM_API int32_t teem_thing_at(teem_world *world, int32_t index);

/* Move a thing to a point, or perches to a point each. Sitters go along. */
TEEM_API int teem_move(teem_world *world, int32_t id, const double *at, int64_t points);
TEEM_API int teem_remove(teem_world *world, int32_t id);

/* ---- Play ----
 *
 * The settings "feeding", "wariness", "population" and "voice" say how a group takes part. */

typedef struct teem_lure_def {
    double at[3];     /* With a z of NaN it lies on the ground or the water. */
    double amount;    /* How many bites it has. By default, 100. With INFINITY it never runs out. */
    double range;     /* Animals notice it from this far off, in m. By default, 15. */
    double radius;    /* How widely it is scattered, in m. By default, 0.4. */
    const char *kind; /* It draws the groups that have this in "feeding.lures". By default, "food". */
    const char *name;
} teem_lure_def;

/* Something that animals come to and eat. The step after the one in which it is eaten removes it. */
TEEM_API int32_t teem_add_lure(teem_world *world, const teem_lure_def *def);
/* The bites that are left. It is 0 for one that has been eaten or removed. */
TEEM_API double teem_lure_amount(teem_world *world, int32_t id);

typedef struct teem_region_def {
    double at[3];
    double radius;               /* That of a ball, in m. */
    double size[3];              /* The sides of a box instead, in m. */
    double start_hour, end_hour; /* They are there between these, if the world has a day. By default, always. */
    const char *groups;          /* Their names, with commas between. By default, all that have a population. */
    const char *name;
} teem_region_def;

/* Where populations live, at every height. A group that any regions name has its population only in those. */
TEEM_API int32_t teem_add_region(teem_world *world, const teem_region_def *def);

/* What the observer sees, so that populations arrive and leave elsewhere. `toward` is the way that the camera
 * looks, or NULL for all around. `angle` is the width in degrees of a cone that holds the whole screen, and
 * `distance` how far off an animal can be seen. With 0 they are 120 and the world's view distance. */
TEEM_API int teem_set_sight(teem_world *world, const double *toward, double angle, double distance);

typedef enum teem_query_shape { TEEM_BALL, TEEM_BOX, TEEM_CONE, TEEM_RAY } teem_query_shape;

typedef struct teem_query {
    double at[3];       /* The center, a cone's tip or a ray's start. A z of NaN stands for every height. */
    double way[3];      /* A box's sides, a cone's direction, or the way from a ray's start to its end. */
    double radius;      /* A ball's radius, a cone's length or a ray's radius, in m. */
    double angle;       /* A cone's whole width in degrees. By default, 90. */
    const char *groups; /* Their names, with commas between. By default, all. */
    int32_t shape;      /* A `teem_query_shape`. */
} teem_query;

typedef struct teem_found {
    int64_t animal;
    double position[3];
    double distance; /* From `at`, or along the ray. */
    int32_t group;
} teem_found;

/* Find the animals whose centers are in a shape, or whose bodies a ray meets before a solid or the ground stops it.
 * It returns how many there are, and writes as many of the nearest as there is room for, the nearest first. */
TEEM_API int64_t teem_find_animals(teem_world *world, const teem_query *query, teem_found *found, int64_t capacity);

/* These four take `count` ids of animals of any groups. A thing is named as for `teem_set_mode`. */

/* They go along with the thing that `by` names, or go to `at`. With NULL for both they stay where they are. */
TEEM_API int teem_hold(teem_world *world, const int64_t *ids, int64_t count, const double *at, const char *by);
/* They follow the thing that `follow` names, or go to within `radius` of `at`. With 0 it is three body lengths. */
TEEM_API int teem_send(teem_world *world, const int64_t *ids, int64_t count, const double *at, const char *follow, double radius);
/* They fall and lie, or float up. `push` is added to their velocity, and may be NULL. */
TEEM_API int teem_strike(teem_world *world, const int64_t *ids, int64_t count, const double *push);
/* Those that are held, sent or struck go about their lives again. */
TEEM_API int teem_release(teem_world *world, const int64_t *ids, int64_t count);

/* From 0 to 1: its species' own, with what it has gained by feeding. */
TEEM_API double teem_tameness(teem_world *world, int64_t animal);

typedef struct teem_emitter {
    double position[3], velocity[3];
    float spread;    /* How far its animals are from it, in m. */
    float loudness;  /* An amplitude: "voice.loudness" times the square root of the number of its animals. */
    float agitation; /* 0 for animals at rest, 0.25 for those that cruise, and 1 in a panic. */
} teem_emitter;

#define TEEM_MOST_EMITTERS 64

/* Write a few points that stand for a whole group's sound. Ask at each frame, and they glide. */
TEEM_API int teem_read_emitters(teem_world *world, int32_t group, teem_emitter *emitters, int32_t count);

/* ---- The host's own level ----
 *
 * Animals never pass through it. Solids can come, move and go at any time. */

typedef struct teem_solid_def {
    double at[3];
    double rotation[4]; /* A quaternion x, y, z, w. By default, none. */
    const char *name;
    int32_t has_no_perches; /* By default, perches are found on its ledges, ridges and tops. */
    int32_t is_hollow;      /* Animals may be inside it, as in a closed room. */
    int32_t is_level;       /* It is the level itself. Without a ground, heights count from its floors. */
    double height;          /* In an overhead view, that of an outline or a tile grid, in m. By default, 1. */
} teem_solid_def;

/* Each of these returns the solid's id. Coordinates are in the solid's own frame, and `def` may be NULL. */

/* `indices` has three for each triangle. With NULL, the vertices are taken three at a time. */
TEEM_API int32_t teem_add_triangles(teem_world *world, const float *xyz, int64_t vertices, const uint32_t *indices, int64_t triangles, const teem_solid_def *def);
/* `size` has its three sides. */
TEEM_API int32_t teem_add_box(teem_world *world, const double *size, const teem_solid_def *def);
TEEM_API int32_t teem_add_capsule(teem_world *world, const double *start, const double *end, double radius, const teem_solid_def *def);
/* In 2D: a polygon, as x and y for each corner, or a wall along them if it isn't closed. */
TEEM_API int32_t teem_add_outline(teem_world *world, const double *xy, int64_t corners, int32_t is_closed, const teem_solid_def *def);
/* In 2D: square tiles, row by row from the top. One is solid if its byte isn't 0. The origin is the bottom left. */
TEEM_API int32_t teem_add_tile_grid(teem_world *world, const uint8_t *tiles, int32_t columns, int32_t rows, double tile_size, const teem_solid_def *def);

/* It glides there during the next frame's ticks, and shoves animals aside. With `is_jump` it meets nobody. */
TEEM_API int teem_move_solid(teem_world *world, int32_t id, const double *at, const double *rotation, int32_t is_jump);

/* Places for an animal's feet. Species prefer some kinds, such as "ledge", "wire" or "flower". NULL is "perch". */
TEEM_API int32_t teem_add_perches(teem_world *world, const double *xyz, int64_t count, const char *kind, const char *name);

/* All perches, found and added, as x, y and z for each. */
TEEM_API int64_t teem_perch_count(teem_world *world);
TEEM_API int teem_read_perches(teem_world *world, double *xyz, int64_t capacity);

typedef enum teem_plant { TEEM_BROADLEAF, TEEM_CONIFER, TEEM_BUSH, TEEM_FLOWER, TEEM_ROCK, TEEM_CACTUS } teem_plant;

/* Plants as one solid, with a perch on each. Each has a `teem_plant`, the x, y and z of its foot, and a height. */
TEEM_API int32_t teem_add_plants(teem_world *world, const uint8_t *kinds, const double *xyz, const double *heights, int64_t count, const char *name);

typedef enum teem_biome { TEEM_MEADOW, TEEM_FOREST, TEEM_DESERT, TEEM_BARE_ROCK, TEEM_SNOW, TEEM_WATER, TEEM_CITY } teem_biome;

/* The heights along a chunk's side, or 0 in a world that takes no chunks. */
TEEM_API int32_t teem_chunk_samples(teem_world *world);
/* Add a square of ground to a world that has a `chunk_size`. Chunk (0, 0) has its south-west corner at the origin.
 * `heights` has rows of `chunk_samples` from south to north, and neighbors share their edges. `biomes` has a
 * `teem_biome` for each height, and NULL is all meadow. Animals stay over the chunks that there are. */
TEEM_API int teem_add_chunk(teem_world *world, int32_t column, int32_t row, const float *heights, const uint8_t *biomes);
/* The animals over it go with it. */
TEEM_API int teem_remove_chunk(teem_world *world, int32_t column, int32_t row);
/* Fill a chunk at the species' density, and return how many came. The group must have been added empty. */
TEEM_API int64_t teem_populate_chunk(teem_world *world, int32_t group, int32_t column, int32_t row);

/* The box that animals stay in, or come in again at the far side of if it `wraps`. A z of NaN is no floor or
 * no ceiling. With NULL for both corners it is the default, around the level's triangles and 3D boxes. */
TEEM_API int teem_set_bounds(teem_world *world, const double *low, const double *high, int32_t wraps);
/* An open side is infinite. */
TEEM_API int teem_get_bounds(teem_world *world, double *low, double *high);

/* The height of the ground, under any water, or minus infinity where there is none. */
TEEM_API double teem_ground_height(teem_world *world, double x, double y);

/* There is water wherever the ground is below its level, which in a side view is a y. NaN is no water. */
TEEM_API int teem_set_sea(teem_world *world, double level);
/* A level for each square cell of a grid, in rows from south to north. Its edge cells go on without end. */
TEEM_API int teem_set_lakes(teem_world *world, const float *levels, int32_t columns, int32_t rows, double west, double south, double cell);

/* ---- Reading ----
 *
 * Animals come in id order. `capacity` is how many animals or events there is room for. */

TEEM_API int64_t teem_animal_count(teem_world *world, int32_t group);

/* These two are as of the last tick, with x, y and z for each animal. */
TEEM_API int teem_read_positions(teem_world *world, int32_t group, double *xyz, int64_t capacity);
TEEM_API int teem_read_velocities(teem_world *world, int32_t group, float *xyz, int64_t capacity);

typedef enum teem_condition { TEEM_IS_FREE, TEEM_IS_HELD, TEEM_IS_STRUCK } teem_condition;
typedef enum teem_unease { TEEM_CALM, TEEM_ALERT, TEEM_RETREATING, TEEM_FLEEING } teem_unease;

typedef struct teem_pose {
    int64_t id;           /* It is unique in the world, and never reused. */
    double position[3];   /* The body's center. */
    float orientation[4]; /* A quaternion x, y, z, w. The body faces its own +X, with +Z up. */
    float color[3];       /* Its main color, in sRGB from 0 to 1. */
    float size;           /* How many times the size of its body to draw. */
    float phase;          /* The place in both clips, from 0 up to 1. */
    float blend;          /* The share of `blend_clip`, from 0 to 0.5. */
    float angle;          /* In 2D, the radians to turn its sprite counterclockwise. */
    int32_t frame;        /* In 2D, which frame of its `teem_sprites` to draw. */
    /* The next four are for an overhead view. The lengths are in m, and are added to the position's y. */
    int32_t shadow_frame; /* The frame to draw first, in black with 30% of its alpha, or -1 for no shadow. */
    float lift;           /* It gives the sprite's place. */
    float shadow_lift;    /* It gives the shadow's place. That is turned, mirrored and sized as the sprite is. */
    float sort_offset;    /* It gives the y to sort by. Draw animals and your own sprites from north to south. */
    uint8_t clip, blend_clip;
    uint8_t kind;        /* Which of the group's bodies it has. */
    uint8_t state;       /* See `teem_state_name`. */
    uint8_t is_mirrored; /* In 2D, whether to mirror the turned sprite left to right. */
    uint8_t condition;   /* A `teem_condition`. */
    uint8_t unease;      /* A `teem_unease`, toward the threats that are `TEEM_WARY`. */
} teem_pose;

/* What to draw now: between the last two ticks, by the time that `teem_step` has carried over. */
TEEM_API int teem_read_poses(teem_world *world, int32_t group, teem_pose *poses, int64_t capacity);
/* The same for one animal, by its id. */
TEEM_API int teem_read_pose(teem_world *world, int32_t group, int64_t animal, teem_pose *pose);

typedef struct teem_instance {
    float transform[12]; /* Three rows of four, from the body's frame to the host's, with its size. */
    float color[4];      /* Alpha is 1. */
    float clip, blend_clip, blend, phase;
} teem_instance;

/* Write the poses of one kind, or with -1 of all, straight into an instance buffer, and return how many.
 * `to_host` is three rows of four that take teem's coordinates to the host's, or NULL. */
TEEM_API int64_t teem_read_instances(teem_world *world, int32_t group, int32_t kind, const double *to_host, teem_instance *instances, int64_t capacity);

/* The names that a pose's numbers stand for, such as "rest" and "glide". They fail beyond the last. */
TEEM_API const char *teem_state_name(teem_world *world, int32_t group, int32_t state);
TEEM_API const char *teem_clip_name(teem_world *world, int32_t group, int32_t clip);

typedef enum teem_event_kind {
    TEEM_SPAWNED,
    TEEM_REMOVED,
    TEEM_LANDED,
    TEEM_TOOK_OFF,
    TEEM_GAVE_UP, /* It abandons an approach, a lure or the place that it was sent to. */
    TEEM_COURTED,
    TEEM_STRUCK, /* A predator begins an attack. */
    TEEM_CAUGHT,
    TEEM_FLUSHED, /* A fright hits a group. */
    TEEM_ENTERED, /* The observer or a threat enters a trigger. */
    TEEM_LEFT,
    TEEM_LURED,   /* It notices a lure. */
    TEEM_ATE,     /* It takes a bite. */
    TEEM_EATEN,   /* A lure is gone. */
    TEEM_ALERTED, /* It is no longer calm. */
    TEEM_HELD,
    TEEM_RELEASED,
    TEEM_SENT,
    TEEM_ARRIVED,
    TEEM_HIT,  /* The game strikes it. */
    TEEM_FELL, /* It comes to lie or float. */
    TEEM_CALLED,
    TEEM_CLAPPED, /* Its wings are heard as it takes off. */
    TEEM_SPLASHED,
    TEEM_HID, /* It vanishes into a hole or a hive, or for the day. */
    TEEM_EMERGED,
    TEEM_FLASHED /* A firefly lights up. */
} teem_event_kind;

typedef struct teem_event {
    int32_t kind;   /* A `teem_event_kind`. */
    int32_t source; /* The id of the group, trigger or lure, or -1 if that is gone. */
    int64_t animal; /* It is -1 for an event of no one animal. */
    int64_t count;  /* How many it befell, which is 1 but for a flush. */
    double time;
    double position[3];
} teem_event;

/* What the last step did, in order of time. Edits are reported with the next tick. */
TEEM_API int64_t teem_event_count(teem_world *world);
TEEM_API int teem_read_events(teem_world *world, teem_event *events, int64_t capacity);

/* ---- Bodies and sprites ----
 *
 * Their arrays last as long as the world, or until `teem_add_species` replaces them.
 * Clips are in the order of a pose's `clip`. Of `n` poses, pose `i` is at
 * phase i / n in a loop, and at i / (n - 1) in a clip that plays once. An animal shows `colors + dye * color`. */

/* How many bodies a group has. A mix has several. */
TEEM_API int32_t teem_kind_count(teem_world *world, int32_t group);

typedef struct teem_body {
    int32_t levels; /* How many levels of detail there are. Level 0 is the finest. */
    int32_t clips, poses, vertices, triangles;
    int32_t coat_rows, coat_columns; /* They are 0 for a body with no texture. */
    float step;                      /* The meters that one unit of `positions` stands for. */
    float gloss;                     /* From 0, matte, to 1, like a fish's scales. */
    const uint8_t *plays_once;       /* [clips] */
    const int16_t *positions;        /* [clips][poses][vertices][3] */
    const int8_t *normals;           /* [clips][poses][vertices][3], in 127ths. Draw both sides of a wing. */
    const uint32_t *indices;         /* [triangles][3], counterclockwise. */
    const float *colors, *dye;       /* [vertices][3] sRGB, which sum up the coat. */
    const float *translucency;       /* [vertices] the share of light from behind that shines through, or NULL.
                                        Above 1, the vertex emits its own color with a strength of this less 1. */
    const float *uvs, *back_uvs;     /* [vertices][2] on the coat, from its top left, for each side. */
    const uint8_t *coat_colors;      /* [coat_rows][coat_columns][4] sRGB. Alpha under a half is a hole. */
    const uint8_t *coat_dye;         /* [coat_rows][coat_columns][3] */
} teem_body;

TEEM_API int teem_get_body(teem_world *world, int32_t group, int32_t kind, int32_t level, teem_body *body);

typedef struct teem_sprites {
    int32_t frames, rows, columns;
    float pivot[2];            /* The body's center, in pixels right of and below a frame's top left corner. */
    float pixel_size;          /* A pixel's side in m, at a pose's size of 1. */
    int32_t is_smooth;         /* It is 0 for pixel art. */
    const uint8_t *colors;     /* [frames][rows][columns][4] sRGB. Alpha is straight. */
    const uint8_t *dye;        /* [frames][rows][columns][3] */
} teem_sprites;

/* `view` is a `teem_view` of 2D. A pose's `frame` is for the world's own. */
TEEM_API int teem_get_sprites(teem_world *world, int32_t group, int32_t kind, int32_t view, teem_sprites *sprites);

#ifdef __cplusplus
}
#endif
#endif
