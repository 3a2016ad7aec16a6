// Draws the animals that wear one body, whether they are live or baked.
import * as THREE from "three";
import { nodeMaterial, withGlsl } from "./materials.js";

/**
 * @typedef {object} Level One level of detail.
 * @property {ArrayLike<number>} indices
 * @property {ArrayLike<number>} colors Red, green, blue and translucency for each vertex. Above 1, it glows.
 * @property {ArrayLike<number>} dye
 * @property {ArrayLike<number>} uvs
 * @property {ArrayLike<number>} backUvs
 * @property {Uint16Array} poses Half floats, as [clip][pose][vertex][place or normal][4].
 *
 * @typedef {object} Body
 * @property {Level[]} levels From the finest down.
 * @property {number} detail The number of the first of them, of which 0 is the finest that a body can have.
 * @property {number} posesPerClip
 * @property {number} playedOnce A bit for each clip.
 * @property {number} reach How far it gets from its center.
 * @property {number} roughness
 * @property {import("./materials.js").Coat} coat
 *
 * @typedef {object} Poses Arrays with a row for each animal.
 * @property {number} count
 * @property {Float64Array} ids
 * @property {Float64Array} positions
 * @property {Float32Array} orientations
 * @property {Float32Array} colors
 * @property {Float32Array} sizes
 * @property {Float32Array} phases
 * @property {Float32Array} blends
 * @property {Uint8Array} clips
 * @property {Uint8Array} blendClips
 * @property {Uint8Array} [kinds]
 */

// A body that is this many pixels across gets the level of that number, or a finer one.
const LEAST_PIXELS = [110, 22, 6];
const MOST_TRIANGLES = 4_000_000;
// WebGL 2 promises this many texels a side. Only the very finest models need more.
const TABLE_SIDE = 2048;
const VERTEX = { position: 3, normal: 3, texels: 2, coat_uvs: 4, shared_color: 4, dye: 3 };
const INSTANCE = { place_and_size: 4, turn: 4, own_color: 3, poses: 4, weights: 4 };
const [VERTEX_FLOATS, INSTANCE_FLOATS] = [19, 19];
const NOT_OURS = 255;
// A ray that passes within this share of a body's reach hits it.
const PICKED_SHARE = 0.7;

/**
 * A mesh of the finest bodies. Its children draw the coarser ones, and follow its material and its shadows.
 * @extends {THREE.Mesh<THREE.BufferGeometry, THREE.MeshStandardMaterial>}
 */
export class Troupe extends THREE.Mesh {
  /** A body that would be fewer pixels across is enlarged to this, so that far flocks stay in sight. */
  leastPixels = 0;
  /** The finest level of detail that the last picture had use for. */
  wantedDetail = LEAST_PIXELS.length;
  /** @type {Poses | undefined} */
  poses;
  /** @type {THREE.Camera | undefined} */
  #camera;
  /** @type {Batch[]} */
  #batches = [];
  #table = new THREE.DataTexture();
  #bounds = new THREE.Box3();
  #sphere = new THREE.Sphere();
  #hasFixedBounds = false;
  #kind;
  #slots = new Uint8Array(0);
  #pixels = new Float32Array(0);
  /** @type {Map<number, number> | undefined} */
  #rows;
  #areRowsStale = false;
  /** @type {unknown} */
  #webgpu;

  /**
   * @param {Body} body
   * @param {{ kind?: number, bounds?: THREE.Box3 }} options `kind` picks its own animals from a mix's poses.
   */
  constructor(body, { kind, bounds } = {}) {
    super(undefined, new THREE.MeshStandardMaterial({ roughness: body.roughness }));
    this.castShadow = this.receiveShadow = true;
    this.#kind = kind;
    this.#hasFixedBounds = bounds !== undefined;
    if (bounds) this.#bounds.copy(bounds).getBoundingSphere(this.#sphere);
    this.body = body;
    this.#build();
  }

  /** @param {Body} body */
  wear(body) {
    this.dispose();
    for (const { mesh } of this.#batches.slice(1)) mesh.removeFromParent();
    this.body = body;
    this.#build();
  }

  /** @param {unknown} webgpu The module "three/webgpu". */
  useNodes(webgpu) {
    if (this.#webgpu) return;
    this.#webgpu = webgpu;
    this.#dress();
  }

  /** @param {Poses} poses */
  show(poses) {
    this.poses = poses;
    this.#areRowsStale = true;
    if (this.#hasFixedBounds) return;
    const { min, max } = this.#bounds.makeEmpty();
    let largest = 0;
    for (let row = 0, { positions, sizes } = poses; row < poses.count; row++) {
      const [x, y, z] = [positions[3 * row], positions[3 * row + 1], positions[3 * row + 2]];
      min.set(Math.min(min.x, x), Math.min(min.y, y), Math.min(min.z, z));
      max.set(Math.max(max.x, x), Math.max(max.y, y), Math.max(max.z, z));
      largest = Math.max(largest, sizes[row]);
    }
    this.#bounds.expandByScalar(largest * this.body.reach).getBoundingSphere(this.#sphere);
  }

  getIds() {
    const ids = Array.from(this.poses?.ids.subarray(0, this.poses.count) ?? []);
    return ids.filter((_, row) => this.#owns(row));
  }

  /**
   * @param {number} id
   * @param {THREE.Object3D} target
   */
  getAnimal(id, target) {
    const { poses } = this;
    if (!poses) return null;
    let row = this.#rows?.get(id) ?? poses.count;
    if ((row >= poses.count || poses.ids[row] !== id) && this.#areRowsStale) {
      this.#rows = new Map(Array.from(poses.ids.subarray(0, poses.count), (each, place) => [each, place]));
      this.#areRowsStale = false;
      row = this.#rows.get(id) ?? poses.count;
    }
    if (row >= poses.count || !this.#owns(row)) return null;
    target.position.fromArray(poses.positions, 3 * row);
    target.quaternion.fromArray(poses.orientations, 4 * row);
    target.scale.setScalar(poses.sizes[row]);
    return target;
  }

  /**
   * The animals that a ray passes through, or within `slack` radians of. `miss` is by how many radians.
   * @param {THREE.Raycaster} raycaster
   */
  hits(raycaster, slack = 0) {
    const { origin, direction } = raycaster.ray.clone().applyMatrix4(this.matrixWorld.clone().invert());
    const [found, poses, way] = [/** @type {Hit[]} */ ([]), this.poses, new THREE.Vector3()];
    for (let row = 0; poses && row < poses.count; row++) {
      const depth = way
        .fromArray(poses.positions, 3 * row)
        .sub(origin)
        .dot(direction);
      const aside = Math.sqrt(Math.max(way.lengthSq() - depth * depth, 0));
      const miss = Math.max(aside - PICKED_SHARE * this.body.reach * poses.sizes[row], 0) / depth;
      if (depth <= 0 || miss > slack || !this.#owns(row)) continue;
      const point = this.localToWorld(origin.clone().addScaledVector(direction, depth));
      const distance = point.distanceTo(raycaster.ray.origin);
      if (raycaster.near <= distance && distance <= raycaster.far) {
        found.push({ id: poses.ids[row], object: this, point, distance, miss });
      }
    }
    return found;
  }

  /** @override */
  raycast() {} // only the graphics card knows where the triangles are

  /**
   * Sorts the animals by level of detail. Within a level, those that the camera can see come first.
   * @param {THREE.Camera} camera
   * @param {number} height The picture's, in pixels.
   */
  arrange(camera, height) {
    const { poses } = this;
    this.#camera = camera;
    if (!poses) return;
    this.#measure(poses, camera, height);
    let [counts, coarseness] = [this.#sort(poses, 1), 1];
    while (this.#triangles(counts) > MOST_TRIANGLES && coarseness < 64) {
      counts = this.#sort(poses, (coarseness *= 2));
    }
    const cursors = counts.map((_, slot) => (slot % 2 ? counts[slot - 1] : 0));
    const arrays = this.#batches.map((batch, level) =>
      batch.begin(this, counts[2 * level], counts[2 * level + 1]),
    );
    for (let row = 0; row < poses.count; row++) {
      const slot = this.#slots[row];
      if (slot !== NOT_OURS) this.#write(poses, row, arrays[slot >> 1], INSTANCE_FLOATS * cursors[slot]++);
    }
  }

  /** @override */
  dispose() {
    for (const { mesh } of this.#batches) mesh.geometry.dispose();
    const materials = [this.material, this.customDepthMaterial, this.customDistanceMaterial].flat();
    for (const each of [...materials, this.#table, ...(this.body.coat ?? [])]) each?.dispose();
  }

  /** @param {number} row */
  #owns(row) {
    return this.#kind === undefined || this.poses?.kinds?.[row] === this.#kind;
  }

  #build() {
    const { levels } = this.body;
    const texels = levels.reduce((sum, level) => sum + level.poses.length / 4, 0);
    const width = TABLE_SIDE * (texels > TABLE_SIDE ** 2 ? 2 : 1);
    const halves = new Uint16Array(4 * width * Math.ceil(texels / width));
    let first = 0;
    this.#batches = levels.map((level, index) => {
      const mesh = index ? Object.assign(new THREE.Mesh(), { raycast() {} }) : this;
      const batch = new Batch(mesh, level, first, this.#bounds, this.#sphere);
      halves.set(level.poses, 4 * first);
      first += level.poses.length / 4;
      // Other cameras, such as a light's or a mirror's, may see all of the animals.
      mesh.onBeforeRender = (_, __, camera) => batch.draw(camera === this.#camera);
      mesh.onBeforeShadow = () => batch.draw(false);
      mesh.frustumCulled = false;
      if (index) this.add(mesh);
      return batch;
    });
    const rows = halves.length / 4 / width;
    this.#table = new THREE.DataTexture(halves, width, rows, THREE.RGBAFormat, THREE.HalfFloatType);
    this.#table.needsUpdate = true;
    this.#dress();
  }

  #dress() {
    const [table, { coat }] = [this.#table, this.body];
    const before = this.material;
    if (this.#webgpu) {
      const { color, emissive, roughness, metalness, opacity, transparent, fog } = before;
      const material = nodeMaterial(this.#webgpu, table, coat);
      this.material = Object.assign(material, {
        color,
        emissive,
        roughness,
        metalness,
        opacity,
        transparent,
        fog,
      });
      before.dispose();
      return;
    }
    withGlsl(before, table, coat).needsUpdate = true;
    // Older releases of three.js pack a shadow's depth into a color, and newer ones ignore the color.
    const depth = new THREE.MeshDepthMaterial({ depthPacking: THREE.RGBADepthPacking });
    this.customDepthMaterial = withGlsl(depth, table, coat);
    this.customDistanceMaterial = withGlsl(new THREE.MeshDistanceMaterial(), table, coat);
  }

  /**
   * Notes how many pixels across each body is. That is negative for one that is out of the picture.
   * @param {Poses} poses
   * @param {THREE.Camera} camera
   * @param {number} height
   */
  #measure({ count, positions, sizes }, camera, height) {
    if (this.#pixels.length < count)
      [this.#pixels, this.#slots] = [new Float32Array(count), new Uint8Array(count)];
    const view = new THREE.Matrix4().multiplyMatrices(camera.matrixWorldInverse, this.matrixWorld);
    const [lens, e, pixels] = [camera.projectionMatrix.elements, view.elements, this.#pixels];
    const [reach, isFlat] = [this.body.reach * view.getMaxScaleOnAxis(), lens[15] === 1];
    // A sphere is out of the picture when it is this many radii beyond an edge.
    const wide = lens[0] + (isFlat ? 0 : 1 + Math.abs(lens[8]));
    const high = lens[5] + (isFlat ? 0 : 1 + Math.abs(lens[9]));
    for (let row = 0; row < count; row++) {
      const a = positions[3 * row];
      const b = positions[3 * row + 1];
      const c = positions[3 * row + 2];
      const x = e[0] * a + e[4] * b + e[8] * c + e[12];
      const y = e[1] * a + e[5] * b + e[9] * c + e[13];
      const z = e[2] * a + e[6] * b + e[10] * c + e[14];
      const radius = reach * sizes[row];
      const w = isFlat ? 1 : -z;
      const isSeen =
        Math.abs(lens[0] * x + lens[8] * z + lens[12]) <= w + wide * radius &&
        Math.abs(lens[5] * y + lens[9] * z + lens[13]) <= w + high * radius;
      const across = (radius * lens[5] * height) / (isFlat ? 1 : Math.sqrt(x * x + y * y + z * z) + 1e-9);
      pixels[row] = isSeen ? across : -across;
    }
  }

  /**
   * Gives each animal a slot: twice its level, plus 1 if it is out of the picture. Returns the slots' counts.
   * @param {Poses} poses
   * @param {number} coarseness
   */
  #sort({ count }, coarseness) {
    const [counts, pixels, slots] = [new Int32Array(2 * this.#batches.length), this.#pixels, this.#slots];
    const [fine, middling, coarse] = LEAST_PIXELS.map((least) => least * coarseness);
    const [finest, last] = [this.body.detail, this.#batches.length - 1];
    let wanted = LEAST_PIXELS.length;
    for (let row = 0; row < count; row++) {
      slots[row] = NOT_OURS;
      if (!this.#owns(row)) continue;
      const across = Math.abs(pixels[row]);
      const isSeen = pixels[row] > 0;
      const detail = across >= fine ? 0 : across >= middling ? 1 : across >= coarse ? 2 : 3;
      if (isSeen && detail < wanted) wanted = detail;
      counts[(slots[row] = 2 * Math.min(Math.max(detail - finest, 0), last) + (isSeen ? 0 : 1))]++;
    }
    this.wantedDetail = wanted;
    return counts;
  }

  /** @param {Int32Array} counts */
  #triangles(counts) {
    return this.body.levels.reduce(
      (sum, level, index) => sum + (counts[2 * index] * level.indices.length) / 3,
      0,
    );
  }

  /**
   * @param {Poses} poses
   * @param {number} row
   * @param {Float32Array} floats
   * @param {number} at
   */
  #write({ positions, orientations, colors, sizes, phases, blends, clips, blendClips }, row, floats, at) {
    for (let axis = 0; axis < 3; axis++) floats[at + axis] = positions[3 * row + axis];
    floats[at + 3] =
      sizes[row] * (this.#pixels[row] > 0 ? Math.max(this.leastPixels / this.#pixels[row], 1) : 1);
    for (let axis = 0; axis < 4; axis++) floats[at + 4 + axis] = orientations[4 * row + axis];
    for (let band = 0; band < 3; band++) floats[at + 8 + band] = colors[3 * row + band];
    const { posesPerClip, playedOnce } = this.body;
    for (let side = 0; side < 2; side++) {
      const clip = side ? blendClips[row] : clips[row];
      const weight = side ? blends[row] : 1 - blends[row];
      const place = phases[row] * (posesPerClip - ((playedOnce >> clip) & 1));
      const before = place | 0;
      floats[at + 11 + 2 * side] = clip * posesPerClip + (before % posesPerClip);
      floats[at + 12 + 2 * side] = clip * posesPerClip + ((before + 1) % posesPerClip);
      floats[at + 15 + 2 * side] = weight * (1 - (place - before));
      floats[at + 16 + 2 * side] = weight * (place - before);
    }
  }
}

/** @typedef {THREE.Intersection & { id: number, miss: number }} Hit */

/** The instances of one level of detail, which are one draw call. */
class Batch {
  #instances = new THREE.InstancedInterleavedBuffer(new Float32Array(0), INSTANCE_FLOATS);
  #vertices;
  #indices;
  #bounds;
  #seen = 0;
  #all = 0;

  /**
   * @param {THREE.Mesh} mesh
   * @param {Level} level
   * @param {number} first Its first texel in the table of poses.
   * @param {THREE.Box3} boundingBox
   * @param {THREE.Sphere} boundingSphere
   */
  constructor(mesh, level, first, boundingBox, boundingSphere) {
    const count = level.dye.length / 3;
    const of = (/** @type {ArrayLike<number>} */ column, /** @type {number} */ vertex, width = 2) =>
      Array.from({ length: width }, (_, index) => column[width * vertex + index]);
    this.#vertices = new Float32Array(VERTEX_FLOATS * count);
    for (let vertex = 0; vertex < count; vertex++) {
      const paint = [...of(level.colors, vertex, 4), ...of(level.dye, vertex, 3)];
      const uvs = [...of(level.uvs, vertex), ...of(level.backUvs, vertex)];
      this.#vertices.set(
        [0, 0, 0, 0, 1, 0, first + 2 * vertex, 2 * count, ...uvs, ...paint],
        VERTEX_FLOATS * vertex,
      );
    }
    this.mesh = mesh;
    this.#indices = Uint32Array.from(level.indices);
    this.#bounds = { boundingBox, boundingSphere };
    this.#makeRoom(16);
  }

  /**
   * Returns the floats to fill.
   * @param {THREE.Mesh} troupe
   * @param {number} seen
   * @param {number} unseen
   */
  begin({ material, customDepthMaterial, customDistanceMaterial, ...troupe }, seen, unseen) {
    const { castShadow, receiveShadow, renderOrder, layers } = troupe;
    Object.assign(this.mesh, { material, customDepthMaterial, customDistanceMaterial });
    Object.assign(this.mesh, { castShadow, receiveShadow, renderOrder, layers });
    [this.#seen, this.#all] = [seen, seen + unseen];
    if (this.#all > this.#instances.count) this.#makeRoom(2 * this.#all);
    if (this.#all) {
      this.#instances.clearUpdateRanges();
      this.#instances.addUpdateRange(0, INSTANCE_FLOATS * this.#all);
      this.#instances.needsUpdate = true;
    }
    return /** @type {Float32Array} */ (this.#instances.array);
  }

  /** @param {boolean} onlyTheSeen */
  draw(onlyTheSeen) {
    Object.assign(this.mesh.geometry, { instanceCount: onlyTheSeen ? this.#seen : this.#all });
  }

  /** @param {number} count */
  #makeRoom(count) {
    const geometry = Object.assign(new THREE.InstancedBufferGeometry(), this.#bounds, { instanceCount: 0 });
    this.#instances = new THREE.InstancedInterleavedBuffer(
      new Float32Array(INSTANCE_FLOATS * count),
      INSTANCE_FLOATS,
    );
    this.#instances.setUsage(THREE.DynamicDrawUsage);
    setAttributes(geometry, new THREE.InterleavedBuffer(this.#vertices, VERTEX_FLOATS), VERTEX);
    setAttributes(geometry, this.#instances, INSTANCE);
    geometry.setIndex(new THREE.BufferAttribute(this.#indices, 1));
    this.mesh.geometry.dispose();
    this.mesh.geometry = geometry;
  }
}

/**
 * @param {THREE.BufferGeometry} geometry
 * @param {THREE.InterleavedBuffer} buffer
 * @param {Record<string, number>} widths
 */
function setAttributes(geometry, buffer, widths) {
  let offset = 0;
  for (const [name, width] of Object.entries(widths)) {
    geometry.setAttribute(name, new THREE.InterleavedBufferAttribute(buffer, width, offset));
    offset += width;
  }
}
