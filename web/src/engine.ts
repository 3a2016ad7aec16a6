// The edge between JavaScript and teem.h. Each world has an instance of its own, whose memory goes with it.
import { TeemError } from "./errors.js";
import { FUNCTIONS, STRUCTS } from "./generated.js";
import { coreModule, wholeModule } from "./modules.js";

type Numbers = Uint8Array | Uint32Array | Float32Array | Float64Array | BigInt64Array;
type StructName = keyof typeof STRUCTS;
type Field<Name extends StructName> = keyof (typeof STRUCTS)[Name]["fields"];

/** For a pointer: text, an array or a struct, which is copied in; an address; or nothing. */
type Argument = number | boolean | string | Numbers | Struct | null | undefined;

export interface Struct {
  struct: StructName;
  fields: Record<string, Argument>;
}

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): number;
  free(address: number): void;
  teem_last_error(): number;
}

// The letters of FUNCTIONS and STRUCTS: "i" and "l" are integers of 32 and 64 bits, "f" and "d" are floats,
// "p" is a pointer, and "s" is a result that is 0 on success.
const LARGEST = { i: 2 ** 31 - 1, l: Number.MAX_SAFE_INTEGER };
const PAGE_BYTES = 2 ** 16;

export function struct<Name extends StructName>(name: Name, fields: Partial<Record<Field<Name>, Argument>>) {
  return { struct: name, fields } as Struct;
}

export class Engine {
  #exports: Exports | undefined;
  #whyGone = "this world has been disposed";
  #isWhole = false;
  #world = 0;
  #room = { address: 0, size: 0 };
  #lent: number[] = [];

  /** Opens a pack. With `empty`, which is a `world_def`, it takes only the pack's species, and starts on the core. */
  static async start(pack: Promise<Uint8Array>, empty?: Struct): Promise<Engine> {
    const [exports, bytes] = await Promise.all([instantiate(empty ? coreModule() : wholeModule()), pack]);
    const engine = new Engine();
    [engine.#exports, engine.#isWhole] = [exports, !empty];
    engine.#exports._initialize();
    engine.#world = empty
      ? engine.#invoke("create", [bytes, bytes.length, empty, null])
      : engine.#invoke("open", [bytes, bytes.length]);
    return engine;
  }

  /** Moves the world from the core to the whole engine, which any species but a core preset needs. */
  async makeWhole(): Promise<void> {
    if (this.#isWhole) return;
    const whole = await instantiate(wholeModule());
    if (this.#isWhole) return;
    // Between calls, all of an instance's state is in its memory.
    const before = new Uint8Array(this.memory);
    try {
      whole.memory.grow((before.length - whole.memory.buffer.byteLength) / PAGE_BYTES);
    } catch (cause) {
      throw new TeemError("there is not enough memory", { cause });
    }
    new Uint8Array(whole.memory.buffer).set(before);
    [this.#exports, this.#isWhole] = [whole, true];
  }

  /** Views of it are good only until the next call, in which it may grow. */
  get memory(): ArrayBuffer {
    return this.#live.memory.buffer;
  }

  get #live(): Exports {
    if (!this.#exports) throw new TeemError(this.#whyGone);
    return this.#exports;
  }

  /** Calls `teem_NAME` on the world, and throws if it fails. */
  call(name: keyof typeof FUNCTIONS, ...values: Argument[]): number {
    return this.#invoke(name, [this.#world, ...values]);
  }

  text(name: keyof typeof FUNCTIONS, ...values: Argument[]): string {
    return this.#textAt(this.call(name, ...values));
  }

  /** The address of room for an answer, which is used again. */
  room(size: number): number {
    if (size > this.#room.size || !this.#room.address) {
      const larger = { address: this.#allocate(size + (size >>> 2)), size: size + (size >>> 2) };
      this.#live.free(this.#room.address);
      this.#room = larger;
    }
    return this.#room.address;
  }

  /** A struct's fields. Of an array, that is its first item, and `offsetOf` leads to the rest. */
  read<Name extends StructName>(name: Name, address: number): Record<Field<Name>, number> {
    const view = new DataView(this.memory, address);
    const readers = {
      i: (at: number) => view.getInt32(at, true),
      p: (at: number) => view.getUint32(at, true),
      l: (at: number) => Number(view.getBigInt64(at, true)),
      f: (at: number) => view.getFloat32(at, true),
      d: (at: number) => view.getFloat64(at, true),
      b: (at: number) => view.getUint8(at),
    };
    const fields = Object.entries(STRUCTS[name].fields) as [string, [keyof typeof readers, number]][];
    const values = fields.map(([key, [kind, offset]]) => [key, readers[kind](offset)]);
    return Object.fromEntries(values) as Record<Field<Name>, number>;
  }

  dispose(): void {
    this.#exports = undefined;
  }

  #invoke(name: keyof typeof FUNCTIONS, values: Argument[]): number {
    const [exports, kinds] = [this.#live, FUNCTIONS[name]];
    const target = (exports as unknown as Record<string, (...given: unknown[]) => number | bigint>)[
      `teem_${name}`
    ];
    try {
      const result = Number(target(...values.map((value, index) => this.#passed(value, kinds[index + 1]))));
      const hasFailed = { s: result, p: !result, d: Number.isNaN(result) }[kinds[0]] ?? result < 0;
      if (hasFailed) throw new TeemError(this.#textAt(exports.teem_last_error() >>> 0));
      return kinds[0] === "p" ? result >>> 0 : result;
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      [this.#exports, this.#whyGone] = [undefined, `a fault in teem has ended this world: ${error.message}`];
      throw new TeemError(this.#whyGone, { cause: error });
    } finally {
      for (const address of this.#lent.splice(0)) this.#exports?.free(address);
    }
  }

  #passed(value: Argument, kind: string, name = "an argument"): number | bigint {
    if (kind === "p") return typeof value === "number" ? value : this.#copied(value);
    const number = typeof value === "boolean" ? Number(value) : value;
    if (typeof number !== "number")
      throw new TeemError(`${name} should be a number, not ${JSON.stringify(value)}`);
    if (kind !== "i" && kind !== "l") return number;
    if (!Number.isInteger(number) || Math.abs(number) > LARGEST[kind]) {
      throw new TeemError(`${name} should be a whole number up to ${LARGEST[kind]}, not ${number}`);
    }
    return kind === "l" ? BigInt(number) : number;
  }

  #copied(value: Argument): number {
    if (value === null || value === undefined) return 0;
    const bytes =
      typeof value === "string"
        ? new TextEncoder().encode(`${value.replaceAll("\0", "\x01")}\0`) // so that it is refused, not cut
        : ArrayBuffer.isView(value)
          ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
          : this.#packed(value);
    const address = this.#allocate(bytes.length);
    this.#lent.push(address);
    new Uint8Array(this.memory, address).set(bytes);
    return address;
  }

  #packed(given: Argument): Uint8Array {
    if (typeof given !== "object" || !given || !("struct" in given)) {
      throw new TeemError(`expected text, not ${JSON.stringify(given)}`);
    }
    const { size, fields } = STRUCTS[given.struct];
    const view = new DataView(new ArrayBuffer(size));
    for (const [key, [kind, offset]] of Object.entries(fields) as [string, [string, number]][]) {
      const value = given.fields[key];
      if (value === undefined) continue;
      if (kind === "d" && value instanceof Float64Array) {
        value.forEach((each, index) => view.setFloat64(offset + 8 * index, each, true));
        continue;
      }
      const passed = this.#passed(value, kind, `\`${key}\``);
      if (typeof passed === "bigint") view.setBigInt64(offset, passed, true);
      else if (kind === "d") view.setFloat64(offset, passed, true);
      else view.setUint32(offset, passed, true);
    }
    return new Uint8Array(view.buffer);
  }

  #allocate(size: number): number {
    const address = size < 2 ** 31 ? this.#live.malloc(Math.max(size, 1)) >>> 0 : 0;
    if (!address) throw new TeemError("there is not enough memory");
    return address;
  }

  #textAt(address: number): string {
    const bytes = new Uint8Array(this.memory, address);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }
}

/** Where a field is in its struct, in bytes. */
export function offsetOf<Name extends StructName>(name: Name, field: Field<Name>): number {
  return (STRUCTS[name].fields as unknown as Record<Field<Name>, [string, number]>)[field][1];
}

async function instantiate(module: Promise<WebAssembly.Module>): Promise<Exports> {
  return (await WebAssembly.instantiate(await module)).exports as unknown as Exports;
}
