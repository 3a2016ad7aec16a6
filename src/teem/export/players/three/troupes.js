// What live and baked animals have in common as objects in a scene.
import * as THREE from "three";

/** @typedef {import("./troupe.js").Troupe} AnyTroupe */
/** @typedef {{ getDrawingBufferSize(size: THREE.Vector2): THREE.Vector2, isWebGPURenderer?: boolean }} Renderer */

/**
 * @typedef {object} Happening
 * @property {number} time
 * @property {string} kind
 * @property {string} group
 * @property {number} id
 * @property {number} count
 * @property {THREE.Vector3} position
 */

/** @extends {THREE.Group<THREE.Object3DEventMap & { happened: Happening, finished: {} }>} */
export class Troupes extends THREE.Group {
  /**
   * A mesh for each body of each group.
   * @type {AnyTroupe[]}
   */
  troupes = [];
  /**
   * The first camera to have seen the latest poses. It chooses the levels of detail.
   * @type {THREE.Camera | undefined}
   */
  camera;
  /** @type {Map<AnyTroupe, string>} */
  #groups = new Map();
  #picture = new THREE.Vector2(1920, 1080);
  #hasMoved = true;
  /** @type {Promise<void> | undefined} */
  #loadingNodes;
  /** @type {unknown} */
  #webgpu;

  constructor() {
    super();
    // A renderer shows its camera to each LOD that it meets, before it draws anything.
    const watcher = new THREE.LOD();
    watcher.update = (camera) => this.#arrange(camera);
    this.add(watcher);
  }

  /**
   * Loads what a renderer needs. Without this, a WebGPURenderer's first few frames have no animals.
   * @param {Renderer} renderer
   */
  async prepare(renderer) {
    renderer.getDrawingBufferSize(this.#picture);
    if (!renderer.isWebGPURenderer) return;
    await (this.#loadingNodes ??= import("three/webgpu").then((webgpu) => {
      this.#webgpu = webgpu;
      for (const troupe of this.troupes) troupe.useNodes(webgpu);
    }));
  }

  /**
   * The ids of the animals that are there now, of one group or of all.
   * @param {string | { name: string }} [group]
   */
  getIds(group) {
    const name = typeof group === "object" ? group.name : group;
    const own = this.troupes.filter((troupe) => name === undefined || this.#groups.get(troupe) === name);
    return own.flatMap((troupe) => troupe.getIds());
  }

  /**
   * Gives an object an animal's position, quaternion and scale in this group's space. Null if it isn't there.
   * @param {number} id
   */
  getAnimal(id, target = new THREE.Object3D()) {
    return this.troupes.some((troupe) => troupe.getAnimal(id, target)) ? target : null;
  }

  /**
   * The first animal along a ray, or else the nearest one within `slack` radians of it, or null.
   * @param {THREE.Raycaster} raycaster
   */
  pick(raycaster, slack = 0) {
    /** @type {import("./troupe.js").Hit | undefined} */
    let best;
    for (const hit of this.troupes.flatMap((troupe) =>
      troupe.visible ? troupe.hits(raycaster, slack) : [],
    )) {
      if (!best || (hit.miss - best.miss || hit.distance - best.distance) < 0) best = hit;
    }
    return best ? { ...best, group: this.#groups.get(/** @type {AnyTroupe} */ (best.object)) ?? "" } : null;
  }

  /**
   * A raycaster's hits have the animal's `id`.
   * @override
   * @param {THREE.Raycaster} raycaster
   * @param {THREE.Intersection[]} hits
   */
  raycast(raycaster, hits) {
    for (const troupe of this.troupes) hits.push(...troupe.hits(raycaster));
  }

  /**
   * Frees the graphics card's memory.
   * @override
   */
  dispose() {
    for (const troupe of this.troupes) troupe.dispose();
  }

  /**
   * @protected
   * @param {AnyTroupe} troupe
   * @param {string} group
   */
  enlist(troupe, group) {
    if (this.#webgpu) troupe.useNodes(this.#webgpu);
    troupe.onAfterRender = (renderer) => void this.prepare(renderer);
    this.troupes.push(troupe);
    this.#groups.set(troupe, group);
    this.add(troupe);
  }

  /**
   * @protected
   * @param {AnyTroupe} troupe
   */
  dismiss(troupe) {
    this.troupes.splice(this.troupes.indexOf(troupe), 1);
    this.#groups.delete(troupe);
    troupe.removeFromParent().dispose();
  }

  /** @protected */
  notePosesChanged() {
    this.#hasMoved = true;
  }

  /** @param {THREE.Camera} camera */
  #arrange(camera) {
    if (!this.#hasMoved && camera !== this.camera) return;
    [this.camera, this.#hasMoved] = [camera, false];
    for (const troupe of this.troupes) troupe.arrange(camera, this.#picture.y);
  }
}
