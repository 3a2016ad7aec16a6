// node replay.mjs WASM PACK SECONDS: what replay.c does, through the module's bare exports.
import { readFileSync } from "node:fs";

const [wasm, file, seconds] = process.argv.slice(2);
const { instance } = await WebAssembly.instantiate(readFileSync(wasm), {});
const teem = instance.exports;
teem._initialize();

function text(address) {
  const bytes = new Uint8Array(teem.memory.buffer, address >>> 0);
  return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
}

function check(isFine) {
  if (!isFine) throw new Error(text(teem.teem_last_error()));
}

function copied(bytes) {
  const address = teem.malloc(bytes.length);
  new Uint8Array(teem.memory.buffer, address, bytes.length).set(bytes);
  return address;
}

const pack = readFileSync(file);
const world = teem.teem_open(copied(pack), pack.length);
check(world);

const animals = teem.teem_animal_count(world, 0);
const at = teem.malloc(24 * Number(animals));
check(teem.teem_read_positions(world, 0, at, animals) === 0);
const point = () => new Float64Array(teem.memory.buffer, at, 3);
const x = point()[0];
const threat = teem.teem_add_threat(world, at, 6, 0, copied(Buffer.from("player\0")));
for (let frame = 0; frame < 60 * seconds; frame++) {
  point()[0] = x + (Math.abs((frame % 640) - 320) - 160) / 16;
  check(teem.teem_move(world, threat, at, 1n) === 0 && teem.teem_step(world, 1 / 60) === 0);
}
console.log(text(teem.teem_state_hash(world)));
