import type { Engine } from "./engine.js";
import { TeemError } from "./errors.js";
import { LENGTHS } from "./generated.js";
import type { Point, Space } from "./space.js";

/** A thing or a group stands for its name, and null unsets. */
export type Value =
  number | boolean | string | null | Point | readonly Point[] | Named | readonly (string | Named)[];
type Named = { readonly name: string };

/** Tables as a species file has them, with keys in camelCase or snake_case. A key may be a path with dots. */
export interface Settings {
  [key: string]: Value | Settings | undefined;
}

const PLACES = /\.(target|at|around|points)$/;
// These are the engine's own, such as which way of moving a table is. The core has the code of only some.
const PRIVATE = /^(?!modes\.)[^.]*\._/;

/** Reads and changes the settings of a group, or with the id −1 those of the world. */
export class Tuner {
  #engine: Engine;
  #space: Space;
  #group: number;

  constructor(engine: Engine, space: Space, group: number) {
    [this.#engine, this.#space, this.#group] = [engine, space, group];
  }

  get(given: string): number {
    const path = pathOf(given);
    if (path === "length") return this.get("body.length") * this.get("scale") * this.#space.scale;
    return this.#engine.call("get_number", this.#group, path) * this.#unit(path);
  }

  /** One may need another to be set first, as a speed needs its limit, so those that fail are tried again. */
  set(settings: Settings): void {
    const sizesFirst = (path: string) => Number(path !== "scale" && path !== "length");
    let waiting = flattened(settings, "").sort(([one], [other]) => sizesFirst(one) - sizesFirst(other));
    while (waiting.length) {
      const errors: unknown[] = [];
      const left = waiting.filter(([path, value]) => {
        try {
          this.#setOne(path, value);
          return false;
        } catch (error) {
          return errors.push(error);
        }
      });
      if (left.length === waiting.length) throw errors[0];
      waiting = left;
    }
  }

  #setOne(path: string, value: Value): void {
    const send = (form: "number" | "numbers" | "text", ...given: (number | string | Float64Array | null)[]) =>
      void this.#engine.call(`set_${form}`, this.#group, path, ...given);
    if (PRIVATE.test(path)) throw new TeemError(`${path}: is not a setting that a running game can change`);
    if (value === null) return send("numbers", null, 0);
    if (path === "length") return this.#setOne("scale", (this.get("scale") * Number(value)) / this.get(path));
    if (typeof value === "number" || typeof value === "boolean") {
      return send("number", Number(value) / this.#unit(path));
    }
    const items: unknown[] =
      typeof value === "object" && "length" in value ? Array.from<unknown>(value) : [value];
    if (items.some((each) => (each as { isObject3D?: boolean })?.isObject3D))
      throw new TeemError(`${path}: can't be an Object3D; pass what addMarker(object) returns`);
    const names = items.map((each) => (typeof each === "string" ? each : (each as Partial<Named>)?.name));
    if (items.length && names.every((name) => typeof name === "string")) return send("text", names.join(","));
    const numbers = path.endsWith(".points")
      ? this.#space.points(value as Point[])
      : PLACES.test(path)
        ? this.#space.point(value as Point).filter((each, axis) => axis < 2 || !Number.isNaN(each))
        : Float64Array.from(items, (each) => Number(each) / this.#unit(path));
    send("numbers", numbers, numbers.length);
  }

  /** What one of the setting's own units is in the host's. */
  #unit(path: string): number {
    const growsWithScale = this.#space.isPixels ? LENGTHS.get(path) : undefined;
    return growsWithScale === undefined ? 1 : this.#space.scale * (growsWithScale ? this.get("scale") : 1);
  }
}

/** A mode's name is the user's own, and keeps its capitals. */
function pathOf(given: string): string {
  const keys = given.split(".");
  const snake = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return keys.map((key, index) => (keys[index - 1] === "modes" ? key : snake(key))).join(".");
}

function flattened(settings: Settings, within: string): [string, Value][] {
  if (typeof settings !== "object" || settings === null) {
    throw new TeemError("settings should be an object, such as { behaviors: { cohesion: 8 } }");
  }
  return Object.entries(settings).flatMap(([key, value]): [string, Value][] => {
    if (value === undefined) return [];
    const path = pathOf(within + key);
    const isTable = value?.constructor === Object && !PLACES.test(path);
    return isTable ? flattened(value as Settings, `${within}${key}.`) : [[path, value as Value]];
  });
}
