// teem.wasm is only the core of the engine, which plain flocks and schools need. With the rest, it is whole.
import { TeemError } from "./errors.js";
import { readAsset } from "./files.js";
import { REST } from "./generated.js";

type Bytes = Uint8Array<ArrayBuffer>;

// tools/web/splitting.py describes the format.
const [STAMP_BYTES, EDIT_BYTES] = [8, 12];

const coreBytes = once(() => readAsset("teem.wasm"));

export const coreModule = once(async () => compile(await coreBytes()));

export const wholeModule = once(async () =>
  compile(spliced(...(await Promise.all([coreBytes(), readAsset(REST)])))),
);

/** What has failed is tried again at the next call. */
function once<Result>(make: () => Promise<Result>): () => Promise<Result> {
  let made: Promise<Result> | undefined;
  return () =>
    (made ??= make().catch((error) => {
      made = undefined;
      throw error;
    }));
}

function spliced(core: Bytes, rest: Bytes): Bytes {
  if (!core.subarray(-STAMP_BYTES).every((byte, at) => byte === rest[at])) {
    throw new TeemError(`teem.wasm and ${REST} are of different builds. Serve both from one package.`);
  }
  const [whole, view] = [new Uint8Array(core.length + rest.length), new DataView(rest.buffer)];
  let [length, taken] = [0, 0];
  const append = (part: Bytes) => {
    whole.set(part, length);
    length += part.length;
  };
  for (let at = STAMP_BYTES; at < rest.length;) {
    const [offset, cut, added] = [0, 4, 8].map((field) => view.getUint32(at + field, true));
    append(core.subarray(taken, offset));
    append(rest.subarray(at + EDIT_BYTES, (at += EDIT_BYTES + added)));
    taken = offset + cut;
  }
  append(core.subarray(taken));
  return whole.subarray(0, length);
}

async function compile(bytes: Bytes): Promise<WebAssembly.Module> {
  try {
    return await WebAssembly.compile(bytes);
  } catch (cause) {
    const needs =
      "It needs a browser with WebAssembly SIMD, and 'wasm-unsafe-eval' in any content security policy";
    throw new TeemError(`teem.wasm could not be compiled (${(cause as Error).message}). ${needs}.`, {
      cause,
    });
  }
}
