// Bodies and sprites, copied out of the engine's memory. teem.h says how to draw them.
import { type Engine, offsetOf } from "./engine.js";
import { STRUCTS } from "./generated.js";

/** One level of detail of a body, in every pose of every clip. */
export interface Body {
  /** How many levels there are. Level 0 is the finest. */
  levels: number;
  clips: number;
  poses: number;
  vertices: number;
  /** The meters that one unit of `positions` stands for. */
  step: number;
  /** From 0, matte, to 1, like a fish's scales. */
  gloss: number;
  playsOnce: Uint8Array;
  /** [clips][poses][vertices][3] */
  positions: Int16Array;
  /** [clips][poses][vertices][3], in 127ths. */
  normals: Int8Array;
  indices: Uint32Array;
  /** [vertices][3] in sRGB. An animal shows `colors + dye * color`. */
  colors: Float32Array;
  dye: Float32Array;
  /** [vertices], the share of light from behind that shines through. What it has beyond 1 is emission. */
  translucency: Float32Array;
  /** [vertices][2] on the coat, for each side. */
  uvs: Float32Array;
  backUvs: Float32Array;
  /** Its texture, with four bytes of `colors` and three of `dye` for each texel. */
  coat?: { rows: number; columns: number; colors: Uint8Array; dye: Uint8Array };
}

/** Flat frames. A pose's `frames` picks among them. */
export interface Sprites {
  frames: number;
  rows: number;
  columns: number;
  /** The body's center, in pixels right of and below a frame's top left corner. */
  pivot: [number, number];
  /** A pixel's side in meters, at a pose's size of 1. */
  pixelSize: number;
  /** It is false for pixel art. */
  isSmooth: boolean;
  /** [frames][rows][columns][4] in sRGB. */
  colors: Uint8Array;
  /** [frames][rows][columns][3] */
  dye: Uint8Array;
}

export function readBody(engine: Engine, group: number, kind: number, level: number): Body {
  const address = engine.room(STRUCTS.body.size);
  engine.call("get_body", group, kind, level, address);
  const [own, { memory }] = [engine.read("body", address), engine];
  const { levels, clips, poses, vertices, step, gloss, coat_rows: rows, coat_columns: columns } = own;
  const bytes = (at: number, count: number) => new Uint8Array(memory, at, count).slice();
  const floats = (at: number, width: number) =>
    at ? new Float32Array(memory, at, width * vertices).slice() : new Float32Array(width * vertices);
  const [numbers, texels] = [3 * clips * poses * vertices, rows * columns];
  return {
    ...{ levels, clips, poses, vertices, step, gloss, playsOnce: bytes(own.plays_once, clips) },
    positions: new Int16Array(memory, own.positions, numbers).slice(),
    normals: new Int8Array(memory, own.normals, numbers).slice(),
    indices: new Uint32Array(memory, own.indices, 3 * own.triangles).slice(),
    ...{ colors: floats(own.colors, 3), dye: floats(own.dye, 3), translucency: floats(own.translucency, 1) },
    ...{ uvs: floats(own.uvs, 2), backUvs: floats(own.back_uvs, 2) },
    coat: texels
      ? { rows, columns, colors: bytes(own.coat_colors, 4 * texels), dye: bytes(own.coat_dye, 3 * texels) }
      : undefined,
  };
}

export function readSprites(engine: Engine, group: number, kind: number, view: number): Sprites {
  const address = engine.room(STRUCTS.sprites.size);
  engine.call("get_sprites", group, kind, view, address);
  const { frames, rows, columns, ...own } = engine.read("sprites", address);
  const bytes = (at: number, count: number) => new Uint8Array(engine.memory, at, count).slice();
  const [x, y] = new Float32Array(engine.memory, address + offsetOf("sprites", "pivot"), 2);
  const pixels = frames * rows * columns;
  return {
    ...{ frames, rows, columns, pivot: [x, y], pixelSize: own.pixel_size, isSmooth: own.is_smooth !== 0 },
    colors: bytes(own.colors, 4 * pixels),
    dye: bytes(own.dye, 3 * pixels),
  };
}
