"""The three rules on NVIDIA Warp's `HashGrid`."""

import warp as wp

_CELLS_ACROSS = 128


@wp.kernel
def _steer(
    grid: wp.uint64,
    positions: wp.array(dtype=wp.vec3),
    velocities: wp.array(dtype=wp.vec3),
    radius: float,
    dt: float,
    new_positions: wp.array(dtype=wp.vec3),
    new_velocities: wp.array(dtype=wp.vec3),
):
    own = wp.hash_grid_point_id(grid, wp.tid())
    away, shared, found = wp.vec3(), wp.vec3(), float(0)  # Warp would take a bare literal as a constant
    for other in wp.hash_grid_query(grid, positions[own], radius):
        way = positions[other] - positions[own]
        if wp.length_sq(way) < radius * radius and other != own:
            away -= way / (wp.length_sq(way) + 1e-12)
            shared += way + velocities[other] - velocities[own]
            found += 1.0
    new_velocities[own] = velocities[own] + (away + shared / wp.max(found, 1.0)) * dt
    new_positions[own] = positions[own] + new_velocities[own] * dt


def ticker(positions, velocities, radius, dt, device="cpu"):
    wp.config.quiet = True
    state = [wp.array(each, dtype=wp.vec3, device=device) for each in (positions, velocities)]
    after = [wp.empty_like(each) for each in state]
    grid = wp.HashGrid(_CELLS_ACROSS, _CELLS_ACROSS, _CELLS_ACROSS, device=device)

    def tick():
        grid.build(state[0], radius)
        wp.launch(_steer, len(positions), [grid.id, *state, radius, dt, *after], device=device)
        wp.synchronize_device(device)

    return tick
