// Plays a teem bake in three.js.
import * as THREE from "three";
import { frameReader, Key, putBetween } from "./frames.js";
import { Troupe } from "./troupe.js";
import { Troupes } from "./troupes.js";

const FORMAT_VERSION = 3;
const FRAME_TOLERANCE = 1e-4;

/** @typedef {any} Facts A part of flock.json. */

/** Dispatches "happened", with a time, kind, group, id, count and position, and "finished". */
export class Flock extends Troupes {
  /** Whether to start over at the end. A bake that was made as a loop always does, with no seam. */
  repeat = true;
  /** @type {THREE.Object3D | undefined} */
  habitat;
  /** @type {Facts} */
  #bake;
  /** @type {[number, string, string, number, number, ...number[]][]} */
  #events = [];
  #solidNodes = new Map();
  #time = 0;

  /**
   * @param {string | URL} folder The package's. By default, this file's folder, which a bundler may have changed.
   * @param {{ detail?: number }} options The finest bodies to draw, from 0 to 3. By default, as baked.
   */
  static async load(folder = import.meta.url.replace(/[^/]*$/, ""), { detail } = {}) {
    const files = new Files(folder);
    const bake = await files.read("flock.json", "json");
    if (!(bake.version <= FORMAT_VERSION)) throw new Error(`${folder} is for another player. Bake it again.`);
    bake.solids ??= [];
    if (![undefined, 0, 1, 2, 3].includes(detail)) throw new Error(`detail should be 0 to 3, not ${detail}`);
    const flock = new this();
    flock.#bake = bake;
    flock.#events = await files.read("events.json", "json");
    const loading = bake.troupes.map((/** @type {Facts} */ facts) => BakedTroupe.load(files, facts, detail));
    for (const troupe of await Promise.all(loading)) flock.enlist(troupe, troupe.facts.group);
    if (bake.habitat) {
      const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
      flock.habitat = (await new GLTFLoader().loadAsync(files.url(bake.habitat))).scene;
      flock.add(flock.habitat);
      for (const solid of bake.solids)
        flock.#solidNodes.set(solid, flock.habitat.getObjectByName(solid.node));
    }
    flock.time = 0;
    return flock;
  }

  /** In seconds. */
  get duration() {
    return this.#bake.frames / this.#bake.fps;
  }

  /** Seconds from the first frame. */
  get time() {
    return this.#time;
  }

  set time(seconds) {
    const { fps, frames, loop } = this.#bake;
    const last = loop ? frames : frames - 1; // a loop's frames end with its first one again
    const exact = seconds * fps + FRAME_TOLERANCE;
    const moment = loop
      ? THREE.MathUtils.euclideanModulo(exact, last)
      : THREE.MathUtils.clamp(exact, 0, last);
    const before = Math.floor(moment);
    this.#time = seconds;
    for (const troupe of /** @type {BakedTroupe[]} */ (this.troupes)) {
      troupe.showBetween(before, Math.min(before + 1, last), Math.max(moment - before - FRAME_TOLERANCE, 0));
    }
    this.notePosesChanged();
    for (const solid of this.#bake.solids) placeSolid(this.#solidNodes.get(solid), solid, moment);
  }

  /**
   * Moves on by so many seconds, and tells of the events on the way.
   * @param {number} seconds
   */
  update(seconds) {
    const [since, until, duration] = [this.time, this.time + seconds, this.duration];
    const goesRound = this.repeat || this.#bake.loop;
    this.time = goesRound
      ? THREE.MathUtils.euclideanModulo(until, duration)
      : THREE.MathUtils.clamp(until, 0, duration);
    this.#tell(since, until);
    if (until >= duration && goesRound) this.#tell(0, this.time);
    else if (until >= duration && since < duration) this.dispatchEvent({ type: "finished" });
  }

  /** @override */
  dispose() {
    super.dispose();
    this.habitat?.traverse((/** @type {any} */ { geometry, material }) => {
      for (const each of [geometry, material, material?.map]) each?.dispose();
    });
  }

  /**
   * @param {number} since
   * @param {number} until
   */
  #tell(since, until) {
    let [low, high] = [0, this.#events.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#events[middle][0] < since) low = middle + 1;
      else high = middle;
    }
    for (; this.#events[low]?.[0] < until; low++) {
      const [time, kind, group, id, count, ...place] = this.#events[low];
      this.dispatchEvent({
        type: "happened",
        time,
        kind,
        group,
        id,
        count,
        position: new THREE.Vector3(...place),
      });
    }
  }
}

/**
 * A solid appears at its first key, moves straight from each key to the next, and holds the last.
 * @param {THREE.Object3D} node
 * @param {{ frames: number[], poses: number[][], stop: number }} solid
 * @param {number} moment
 */
function placeSolid(node, { frames, poses, stop }, moment) {
  node.visible = frames[0] <= moment && moment < stop;
  const before = Math.max(
    frames.findLastIndex((frame) => frame <= moment),
    0,
  );
  const after = Math.min(before + 1, frames.length - 1);
  const share = THREE.MathUtils.clamp(
    THREE.MathUtils.inverseLerp(frames[before], frames[after], moment),
    0,
    1,
  );
  const pose = poses[before].map((value, index) => THREE.MathUtils.lerp(value, poses[after][index], share));
  node.position.fromArray(pose);
  node.quaternion.fromArray(pose, 3).normalize();
  node.scale.setScalar(1);
}

class Files {
  /** @param {string | URL} folder */
  constructor(folder) {
    this.url = (/** @type {string} */ name) => `${String(folder).replace(/\/$/, "")}/${name}`;
  }

  /**
   * @param {string} name
   * @param {"json" | "arrayBuffer"} form
   */
  async read(name, form) {
    const response = await fetch(this.url(name));
    // Development servers answer for a missing file with their front page.
    if (!response.ok || response.headers.get("content-type")?.includes("text/html")) {
      throw new Error(
        `${this.url(name)} was not found. Serve the whole folder, and pass its URL to Flock.load.`,
      );
    }
    return response[form]();
  }

  /** @param {string} name */
  async picture(name) {
    const texture = await new THREE.TextureLoader().loadAsync(this.url(name));
    texture.flipY = false;
    return texture;
  }
}

/** Shows its animals between two of its frames. */
class BakedTroupe extends Troupe {
  /** @type {Facts} */
  facts;
  /** @type {ArrayBuffer[]} */
  #pages = [];
  #idsBySlot = new Float64Array(0);
  #frame = -1;

  /**
   * @param {Files} files
   * @param {Facts} facts
   */
  static async load(files, facts, detail = facts.detail) {
    const readLevel = async (/** @type {Facts} */ level) => {
      const [mesh, poses] = await Promise.all([
        files.read(level.mesh, "json"),
        files.read(level.poses, "arrayBuffer"),
      ]);
      return { ...mesh, indices: mesh.triangles, backUvs: mesh.back_uvs, poses: new Uint16Array(poses) };
    };
    const [levels, pages, coat] = await Promise.all([
      Promise.all(facts.levels.slice(detail).map(readLevel)),
      Promise.all(facts.pages.map((/** @type {string} */ name) => files.read(name, "arrayBuffer"))),
      facts.coat ? Promise.all([files.picture(facts.coat.colors), files.picture(facts.coat.dye)]) : undefined,
    ]);
    const { reach, roughness, poses_per_clip: posesPerClip, played_once: playedOnce, slots } = facts;
    const bounds = new THREE.Box3().setFromArray(facts.bounds.flat());
    const troupe = new this({ levels, detail, coat, reach, roughness, posesPerClip, playedOnce }, { bounds });
    const floats = (width = 1) => new Float32Array(width * slots);
    troupe.poses = {
      ...{ count: 0, ids: new Float64Array(slots), positions: new Float64Array(3 * slots) },
      ...{ orientations: floats(4), colors: floats(3), sizes: floats(), phases: floats(), blends: floats() },
      ...{ clips: new Uint8Array(slots), blendClips: new Uint8Array(slots) },
    };
    [troupe.facts, troupe.name, troupe.#pages, troupe.#idsBySlot] = [
      facts,
      facts.name,
      pages,
      new Float64Array(slots),
    ];
    return troupe;
  }

  /**
   * @param {number} before
   * @param {number} after
   * @param {number} share
   */
  showBetween(before, after, share) {
    const [readKey, readNext] = [before, after].map((frame) => frameReader(this.facts, this.#pages, frame));
    const [key, next, poses] = [
      new Key(),
      new Key(),
      /** @type {import("./troupe.js").Poses} */ (this.poses),
    ];
    if (this.#frame !== before) {
      for (const life of this.facts.lives)
        if (life[2] <= before && before <= life[3]) this.#idsBySlot[life[1]] = life[0];
      this.#frame = before;
    }
    poses.count = 0;
    for (let slot = 0; slot < this.facts.slots; slot++) {
      if (!readKey(slot, key)) continue;
      poses.ids[poses.count] = this.#idsBySlot[slot];
      if (readNext(slot, next) && next.link) putBetween(key, next, share, poses, poses.count++);
      else putBetween(key, key, 0, poses, poses.count++);
    }
    this.show(poses);
  }
}
