import { type Engine, struct } from "./engine.js";
import { numberOf, refuseOthers, TeemError } from "./errors.js";
import { PLANTS } from "./generated.js";
import type { Point, Points, Rotation, Space } from "./space.js";
import { Perches, Solid } from "./things.js";

export interface SolidOptions {
  at?: Point;
  rotation?: Rotation;
  name?: string;
  /** By default, perches are found on its ledges, ridges and tops. */
  perches?: boolean;
  /** Animals may be inside it, as in a closed room. */
  hollow?: boolean;
  /** It is the level, whose triangles and 3D boxes set the default bounds. Without a ground, heights count from its floors. */
  level?: boolean;
  /** In an overhead view, how tall an outline or a tile grid is. By default, 1 m. */
  height?: number;
}

export interface Plant {
  kind: (typeof PLANTS)[number];
  /** Its foot. */
  at: Point;
  height: number;
}

export interface Lakes {
  /** A level for each square cell, in rows from south to north. NaN is dry. */
  levels: ArrayLike<number>;
  columns: number;
  /** The grid's south-west corner. */
  corner: Point;
  cell: number;
}

// A box in a 2D world must cut its plane.
const FLAT_DEPTH_M = 1;

/** The part of a `World` that takes the host's level. Animals never pass through it. */
export class Level {
  protected readonly engine: Engine;
  protected readonly space: Space;

  /** @internal */
  constructor(engine: Engine, space: Space) {
    [this.engine, this.space] = [engine, space];
  }

  /** Without `indices`, the vertices are taken three at a time. */
  addTriangles(vertices: Points, indices?: ArrayLike<number> | null, options: SolidOptions = {}): Solid {
    const corners = Float32Array.from(this.space.points(vertices));
    const triangles = indices ? indices.length / 3 : corners.length / 9;
    if (!Number.isInteger(triangles)) throw new TeemError("each triangle should have three corners");
    const faces = indices && Uint32Array.from(indices);
    return this.#solid(
      this.engine.call("add_triangles", corners, corners.length / 3, faces, triangles, this.#def(options)),
    );
  }

  /** Its center is at its `at`. */
  addBox(size: Point, options: SolidOptions = {}): Solid {
    return this.#solid(this.engine.call("add_box", this.space.size(size, FLAT_DEPTH_M), this.#def(options)));
  }

  addCapsule(start: Point, end: Point, radius: number, options: SolidOptions = {}): Solid {
    const ends = [start, end].map((each) => this.space.point(each, 0));
    return this.#solid(
      this.engine.call("add_capsule", ...ends, this.space.length(radius), this.#def(options)),
    );
  }

  /** In 2D: a polygon, or a wall along its corners if it isn't closed. */
  addOutline(
    corners: Points,
    { closed = true, ...options }: SolidOptions & { closed?: boolean } = {},
  ): Solid {
    const pairs = this.space.points(corners).filter((_, index) => index % 3 < 2);
    return this.#solid(this.engine.call("add_outline", pairs, pairs.length / 2, closed, this.#def(options)));
  }

  /** In 2D: square tiles, row by row from the top, which are solid unless 0. Its `at` is its bottom left corner. */
  addTileGrid(
    tiles: ArrayLike<number>,
    columns: number,
    tileSize: number,
    options: SolidOptions = {},
  ): Solid {
    const grid = [Uint8Array.from(tiles, (each) => Number(each !== 0)), columns, rowsOf(tiles, columns)];
    return this.#solid(
      this.engine.call("add_tile_grid", ...grid, this.space.length(tileSize), this.#def(options)),
    );
  }

  /** Places for an animal's feet. Species prefer some kinds, such as "ledge", "wire" or "flower". */
  addPerches(points: Points, { kind, name, ...others }: { kind?: string; name?: string } = {}): Perches {
    refuseOthers(others, "addPerches");
    const places = this.space.points(points);
    return new Perches(
      this.engine,
      this.space,
      this.engine.call("add_perches", places, places.length / 3, kind, name),
    );
  }

  /** x, y and z for each perch, found or added. */
  perches(): Float64Array {
    const count = this.engine.call("perch_count");
    const address = this.engine.room(24 * count);
    this.engine.call("read_perches", address, count);
    return this.space.toHost(new Float64Array(this.engine.memory, address, 3 * count).slice());
  }

  /** Plants as one solid, with a perch on each. */
  addPlants(plants: readonly Plant[], { name, ...others }: { name?: string } = {}): Solid {
    refuseOthers(others, "addPlants");
    const kinds = Uint8Array.from(plants, ({ kind }) => numberOf("plant", kind, PLANTS));
    const heights = Float64Array.from(plants, ({ height }) => this.space.length(height));
    const feet = this.space.points(plants.map(({ at }) => at));
    return this.#solid(this.engine.call("add_plants", kinds, feet, heights, plants.length, name));
  }

  /**
   * Adds a square of ground to a world that was created with a `chunkSize`. Columns count eastward, and rows
   * northward. `heights` has rows of `chunkSamples` from south to north, and `biomes` a place in `BIOMES` for each.
   */
  addChunk(column: number, row: number, heights: ArrayLike<number>, biomes?: ArrayLike<number>): void {
    const count = this.engine.call("chunk_samples") ** 2;
    if (count && [heights, biomes].some((each) => each && each.length !== count)) {
      throw new TeemError(`a chunk of this world should have ${count} heights, and as many biomes`);
    }
    this.engine.call("add_chunk", column, row, Float32Array.from(heights), biomes && Uint8Array.from(biomes));
  }

  /** The animals over it go with it. */
  removeChunk(column: number, row: number): void {
    this.engine.call("remove_chunk", column, row);
  }

  /** The height of the ground at a place on the map, or minus infinity where there is none. */
  groundHeight(at: Point): number {
    const [x, y] = this.space.point(at);
    return this.engine.call("ground_height", x, y);
  }

  /** The box that animals stay in. An open side is infinite. */
  get bounds(): { min: number[]; max: number[] } {
    const address = this.engine.room(48);
    this.engine.call("get_bounds", address, address + 24);
    const corners = this.space.toHost(new Float64Array(this.engine.memory, address, 6).slice());
    const [min, max] = sorted(corners.subarray(0, 3), corners.subarray(3)).map((each) => [...each]);
    return { min, max };
  }

  /** With `wrap`, animals come in again at the far side. Null gives the default, which is around the level. */
  setBounds(bounds: { min: Point; max: Point; wrap?: boolean } | null): void {
    const corners = bounds
      ? sorted(this.space.point(bounds.min), this.space.point(bounds.max))
      : [null, null];
    this.engine.call("set_bounds", ...corners, bounds?.wrap ?? false);
  }

  /** There is water wherever the ground is below this height, which from the side is a y. Null is no water. */
  setSea(level: number | null): void {
    this.engine.call("set_sea", level === null ? NaN : this.#height(level));
  }

  /** The grid's edge cells go on without end. Null is no lakes. */
  setLakes(lakes: Lakes | null): void {
    const { levels, columns, corner, cell } = lakes ?? { levels: [], columns: 1, corner: [0, 0], cell: 1 };
    const [west, south] = this.space.point(corner);
    const grid = [Float32Array.from(levels, (each) => this.#height(each)), columns, rowsOf(levels, columns)];
    this.engine.call("set_lakes", ...grid, west, south, this.space.length(cell));
  }

  #height(level: number): number {
    return this.space.isPixels ? this.space.north(level) : level;
  }

  #def({ at, rotation, name, perches = true, hollow, level, height, ...others }: SolidOptions) {
    refuseOthers(others, "a solid");
    const turn = rotation === undefined ? undefined : this.space.rotation(rotation);
    const flags = {
      has_no_perches: !perches,
      is_hollow: hollow,
      is_level: level,
      height: height && this.space.length(height),
    };
    return struct("solid_def", { at: at && this.space.point(at, 0), rotation: turn, name, ...flags });
  }

  #solid(id: number): Solid {
    return new Solid(this.engine, this.space, id);
  }
}

function rowsOf(cells: ArrayLike<number>, columns: number): number {
  if (cells.length % columns !== 0) throw new TeemError(`the grid should be whole rows of ${columns}`);
  return cells.length / columns;
}

function sorted(one: Float64Array, other: Float64Array): Float64Array[] {
  return [Math.min, Math.max].map((pick) => one.map((each, axis) => pick(each, other[axis])));
}
