// Unpacks a bake's frames. docs/formats.md has their layout, and the rules for the time between two.
import * as THREE from "three";

const KEY_BYTES = 28;
const RECORD_BYTES = 11;

/** One animal at one frame. */
export class Key {
  place = new Float64Array(3);
  turn = new Float64Array(4);
  color = new Float64Array(3);
  size = 0.5;
  phase = 0.5;
  blend = 0.5;
  clip = 0;
  blendClip = 0;
  /** From the frame before: 0 is no link, 1 restarts the clip, and 3 + n plays on for n whole beats. */
  link = 0;
}

/** @typedef {(slot: number, key: Key) => boolean} Reader Fills in a key, unless the slot is empty. */

/**
 * @param {any} facts A troupe's part of flock.json.
 * @param {ArrayBuffer[]} pages
 * @param {number} frame
 * @returns {Reader}
 */
export function frameReader(facts, pages, frame) {
  if (!facts.spans) return floatReader(facts, pages, frame);
  const [first, page, start, slots] = facts.spans.findLast(
    (/** @type {number[]} */ span) => span[0] <= frame,
  );
  const [bytes, age] = [new DataView(pages[page], start), frame - first];
  return (slot, key) => {
    const own = KEY_BYTES * slot;
    const at = slots * (KEY_BYTES + RECORD_BYTES * age) + RECORD_BYTES * slot;
    const flags = slot < slots ? bytes.getUint8(at + 8) : 0;
    const link = (flags >> 1) & 7;
    if (!link) return false;
    const turn = bytes.getUint32(at, true);
    const offsets = bytes.getUint32(at + 4, true);
    const step = bytes.getFloat32(own + 12, true);
    let rest = 1;
    for (let axis = 0; axis < 3; axis++) {
      const offset = ((offsets >>> (11 * axis)) & 2047) + (axis === 2 ? (flags & 1) << 10 : 0);
      const drift = bytes.getInt16(own + 16 + 2 * axis, true);
      const part = (((turn >>> (20 - 10 * axis)) & 1023) - 511) * (Math.SQRT1_2 / 511);
      key.place[axis] = bytes.getFloat32(own + 4 * axis, true) + step * (drift * age + offset);
      key.color[axis] = bytes.getUint8(own + 24 + axis) / 255;
      key.turn[axis < turn >>> 30 ? axis : axis + 1] = part;
      rest -= part * part;
    }
    key.turn[turn >>> 30] = Math.sqrt(Math.max(rest, 0));
    key.size = sizeOf(bytes.getUint16(own + 22, true));
    key.link = link > 1 ? link + bytes.getUint8(own + 27) : link;
    key.blend = (flags >> 4) / 30;
    key.phase = (bytes.getUint8(at + 9) + 0.5) / 256;
    key.clip = bytes.getUint8(at + 10) >> 4;
    key.blendClip = bytes.getUint8(at + 10) & 15;
    return true;
  };
}

/**
 * Versions 1 and 2 have eight floats for each slot, of which the last five are fields of bits.
 * @param {any} facts
 * @param {ArrayBuffer[]} pages
 * @param {number} frame
 * @returns {Reader}
 */
function floatReader({ frame_size: size, frames_per_page: perPage }, pages, frame) {
  const count = 4 * size[0] * size[1];
  const floats = new Float32Array(pages[Math.floor(frame / perPage)], 4 * count * (frame % perPage), count);
  return (slot, key) => {
    const at = 8 * slot;
    for (let axis = 0; axis < 4; axis++)
      key.turn[axis] = ((floats[at + 4 + (axis >> 1)] >> (axis % 2 ? 0 : 12)) & 4095) / 2047 - 1;
    for (let axis = 0; axis < 3; axis++) {
      key.place[axis] = floats[at + axis];
      key.color[axis] = ((floats[at + 6] >> (16 - 8 * axis)) & 255) / 255;
    }
    key.size = sizeOf(floats[at + 3] & 65535);
    key.link = floats[at + 3] >> 16;
    key.blend = ((floats[at + 7] >> 10) & 63) / 126;
    key.phase = ((floats[at + 7] & 1023) + 0.5) / 1024;
    key.clip = floats[at + 7] >> 20;
    key.blendClip = (floats[at + 7] >> 16) & 15;
    return (floats[at + 3] & 65535) > 0;
  };
}

const sizeOf = (/** @type {number} */ steps) => Math.exp((steps / 2048 - 16) * Math.LN2);

/**
 * @param {Key} key
 * @param {Key} next
 * @param {number} share
 * @param {import("./troupe.js").Poses} poses
 * @param {number} row
 */
export function putBetween(key, next, share, poses, row) {
  const { lerp } = THREE.MathUtils;
  let alike = 0;
  let length = 0;
  for (let axis = 0; axis < 4; axis++) alike += key.turn[axis] * next.turn[axis];
  for (let axis = 0; axis < 4; axis++) {
    const part = lerp(key.turn[axis], alike < 0 ? -next.turn[axis] : next.turn[axis], share);
    poses.orientations[4 * row + axis] = part;
    length += part * part;
  }
  for (let axis = 0; axis < 4; axis++) poses.orientations[4 * row + axis] /= Math.sqrt(length);
  for (let axis = 0; axis < 3; axis++) {
    poses.positions[3 * row + axis] = lerp(key.place[axis], next.place[axis], share);
    poses.colors[3 * row + axis] = key.color[axis];
  }
  poses.sizes[row] = key.size;

  const nearer = share < 0.5 ? key : next;
  const phase = next.link > 1 ? lerp(key.phase, next.phase + next.link - 3, share) : nearer.phase;
  const isSame = next.link > 1 && key.clip === next.clip && key.blendClip === next.blendClip;
  const isSwapped = key.clip === next.blendClip && next.clip === key.blendClip;
  const shown = isSame || isSwapped ? key : nearer;
  poses.phases[row] = phase - Math.floor(phase);
  poses.blends[row] = lerp(
    shown.blend,
    isSame ? next.blend : isSwapped ? 1 - next.blend : shown.blend,
    share,
  );
  poses.clips[row] = shown.clip;
  poses.blendClips[row] = shown.blendClip;
}
