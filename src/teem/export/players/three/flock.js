// Plays a teem bake in three.js. A new bake replaces this file, so extend it instead of editing it.
import * as THREE from "three";

const FORMAT_VERSION = 2;
const FRAME_TOLERANCE = 1e-4;
const SLOT_FLOATS = 8;

/** Dispatches "happened", with a time, kind, group, id, count and position, and "finished". */
export class Flock extends THREE.Group {
  /** Whether to start over at the end. A bake that was made as a loop always does, with no seam. */
  repeat = true;
  /** A mesh for each body of each group. */
  troupes = [];
  #bake;
  #events;
  #solidNodes = new Map();
  #time = 0;

  /**
   * @param folder The URL of the package. By default, this file's folder, which a bundler may have changed.
   * @param options.detail From 0, the finest bodies, to 3. By default, as baked.
   */
  static async load(folder = import.meta.url.replace(/[^/]*$/, ""), { detail } = {}) {
    const files = new Files(folder);
    const bake = await files.read("flock.json", "json");
    if (!(bake.version <= FORMAT_VERSION)) throw new Error(`${folder} is for another player. Bake it again.`);
    bake.solids ??= [];
    if (![undefined, 0, 1, 2, 3].includes(detail)) throw new Error(`detail should be 0 to 3, not ${detail}`);
    const flock = new this();
    const shader = await files.read("animal.glsl", "text");
    flock.#bake = bake;
    flock.#events = await files.read("events.json", "json");
    flock.troupes = await Promise.all(bake.troupes.map((facts) => Troupe.load(files, facts, shader, detail)));
    for (const troupe of flock.troupes) flock.add(troupe);
    if (bake.habitat) {
      const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
      flock.habitat = (await new GLTFLoader().loadAsync(files.url(bake.habitat))).scene;
      flock.add(flock.habitat);
      for (const solid of bake.solids) flock.#solidNodes.set(solid, flock.habitat.getObjectByName(solid.node));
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
    const moment = loop ? THREE.MathUtils.euclideanModulo(exact, last) : THREE.MathUtils.clamp(exact, 0, last);
    const before = Math.floor(moment);
    this.#time = seconds;
    for (const troupe of this.troupes) {
      troupe.showBetween(before, Math.min(before + 1, last), Math.max(moment - before - FRAME_TOLERANCE, 0));
    }
    for (const solid of this.#bake.solids) placeSolid(this.#solidNodes.get(solid), solid, moment);
  }

  /** Moves on by so many seconds, and tells of the events on the way. */
  update(seconds) {
    const [since, until, duration] = [this.time, this.time + seconds, this.duration];
    const goesRound = this.repeat || this.#bake.loop;
    this.time = goesRound ? THREE.MathUtils.euclideanModulo(until, duration) : THREE.MathUtils.clamp(until, 0, duration);
    this.#tell(since, until);
    if (until >= duration && goesRound) this.#tell(0, this.time);
    else if (until >= duration && since < duration) this.dispatchEvent({ type: "finished" });
  }

  /** The ids of the animals that are there now, of one group or of all. */
  getIds(group) {
    return this.troupes.flatMap((troupe) => ([undefined, troupe.facts.group].includes(group) ? troupe.getIds() : []));
  }

  /** Gives an object an animal's position, quaternion and scale in this group's space. Null if it isn't there. */
  getAnimal(id, target = new THREE.Object3D()) {
    return this.troupes.some((troupe) => troupe.getAnimal(id, target)) ? target : null;
  }

  dispose() {
    for (const troupe of this.troupes) troupe.dispose();
    this.habitat?.traverse(({ geometry, material }) => {
      for (const each of [geometry, material, material?.map]) each?.dispose();
    });
  }

  #tell(since, until) {
    let [low, high] = [0, this.#events.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#events[middle][0] < since) low = middle + 1;
      else high = middle;
    }
    for (; this.#events[low]?.[0] < until; low++) {
      const [time, kind, group, id, count, ...place] = this.#events[low];
      this.dispatchEvent({ type: "happened", time, kind, group, id, count, position: new THREE.Vector3(...place) });
    }
  }
}

/** A solid appears at its first key, moves straight from each key to the next, and holds the last. */
function placeSolid(node, { frames, poses, stop }, moment) {
  node.visible = frames[0] <= moment && moment < stop;
  const before = Math.max(frames.findLastIndex((frame) => frame <= moment), 0);
  const after = Math.min(before + 1, frames.length - 1);
  const share = THREE.MathUtils.clamp(THREE.MathUtils.inverseLerp(frames[before], frames[after], moment), 0, 1);
  const pose = poses[before].map((value, index) => THREE.MathUtils.lerp(value, poses[after][index], share));
  node.position.fromArray(pose);
  node.quaternion.fromArray(pose, 3).normalize();
  node.scale.setScalar(1);
}

class Files {
  constructor(folder) {
    this.url = (name) => `${String(folder).replace(/\/$/, "")}/${name}`;
  }

  async read(name, form) {
    const response = await fetch(this.url(name));
    // Development servers answer for a missing file with their front page.
    if (!response.ok || response.headers.get("content-type")?.includes("text/html")) {
      throw new Error(`${this.url(name)} was not found. Serve the whole folder, and pass its URL to Flock.load.`);
    }
    return response[form]();
  }

  async picture(name) {
    const texture = await new THREE.TextureLoader().loadAsync(this.url(name));
    texture.flipY = false;
    return texture;
  }
}

/** The animals of one group that wear one body. The shader places them, from two frames at a time. */
class Troupe extends THREE.Mesh {
  #pages;
  #uniforms;
  #frames = [];
  #livesById = new Map();

  static async load(files, facts, shader, detail = facts.detail) {
    const level = facts.levels[detail];
    const [columns, poses, pages, coat] = await Promise.all([
      files.read(level.mesh, "json"),
      files.read(level.poses, "arrayBuffer"),
      Promise.all(facts.pages.map((name) => files.read(name, "arrayBuffer"))),
      facts.coat ? Promise.all([files.picture(facts.coat.colors), files.picture(facts.coat.dye)]) : [],
    ]);
    const troupe = new Troupe(geometryOf(columns, facts));
    const halves = new Uint16Array(poses);
    const values = {
      frame_before: table(null, ...facts.frame_size, THREE.FloatType),
      frame_after: table(null, ...facts.frame_size, THREE.FloatType),
      frame_share: 0,
      poses: table(halves, level.poses_width, halves.length / 4 / level.poses_width, THREE.HalfFloatType),
      vertex_count: columns.positions.length / 3,
      poses_per_clip: facts.poses_per_clip,
      played_once: facts.played_once,
      coat_colors: coat[0],
      coat_dye: coat[1],
    };
    troupe.facts = facts;
    troupe.name = facts.name;
    troupe.castShadow = troupe.receiveShadow = true;
    troupe.#pages = pages;
    troupe.#uniforms = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));
    troupe.#dress(shader);
    for (const life of facts.lives) troupe.#livesById.set(life[0], [...(troupe.#livesById.get(life[0]) ?? []), life]);
    return troupe;
  }

  showBetween(before, after, share) {
    const { frame_before, frame_after, frame_share } = this.#uniforms;
    if (before === this.#frames[1] && before !== this.#frames[0]) {
      [frame_before.value, frame_after.value] = [frame_after.value, frame_before.value];
      this.#frames.reverse();
    }
    [before, after].forEach((frame, side) => {
      if (this.#frames[side] === frame) return;
      const texture = [frame_before, frame_after][side].value;
      const floats = 4 * texture.image.width * texture.image.height;
      const page = this.#pages[Math.floor(frame / this.facts.frames_per_page)];
      texture.image.data = new Float32Array(page, 4 * floats * (frame % this.facts.frames_per_page), floats);
      texture.needsUpdate = true;
      this.#frames[side] = frame;
    });
    frame_share.value = share;
  }

  getIds() {
    return this.facts.lives.filter((life) => this.#isNow(life)).map(([id]) => id);
  }

  /** What animal.glsl works out for the picture. */
  getAnimal(id, target) {
    const slot = this.#livesById.get(id)?.find((life) => this.#isNow(life))?.[1];
    if (slot === undefined) return null;
    const { frame_before, frame_after, frame_share } = this.#uniforms;
    const [key, next] = [frame_before, frame_after].map((each) => each.value.image.data.subarray(SLOT_FLOATS * slot));
    const share = next[3] >> 16 ? frame_share.value : 0;
    const turn = (of) => new THREE.Vector4(of[4] >> 12, of[4] & 4095, of[5] >> 12, of[5] & 4095).subScalar(2047);
    target.position.fromArray(key).lerp(new THREE.Vector3().fromArray(next), share);
    target.quaternion.fromArray(turn(key).lerp(turn(next), share).normalize().toArray());
    target.scale.setScalar(2 ** ((key[3] & 65535) / 2048 - 16));
    return target;
  }

  raycast() {} // only the graphics card knows where the triangles are

  dispose() {
    const textures = Object.values(this.#uniforms).map(({ value }) => value);
    const materials = [this.material, this.customDepthMaterial, this.customDistanceMaterial];
    for (const each of [this.geometry, ...materials, ...textures]) each?.dispose?.();
  }

  #isNow([, , first, last]) {
    return first <= this.#frames[0] && this.#frames[0] <= last;
  }

  #dress(shared) {
    const animated = (material) => {
      material.side = THREE.DoubleSide;
      material.defines = { ...material.defines, ...(this.facts.coat && { HAS_COAT: "" }) };
      material.onBeforeCompile = (shader) => {
        Object.assign(shader.uniforms, this.#uniforms);
        shader.vertexShader = shader.vertexShader
          .replace("void main() {", `${VERTEX_HEAD}\n${shared}\nvoid main() {\n${VERTEX_START}`)
          .replace("#include <beginnormal_vertex>", "vec3 objectNormal = posed(key, 2 * gl_VertexID + 1);")
          .replace("#include <begin_vertex>", VERTEX_PLACE)
          .replace("#include <project_vertex>", VERTEX_PROJECTION);
        shader.fragmentShader = shader.fragmentShader
          .replace("void main() {", `${FRAGMENT_HEAD}\nvoid main() {`)
          .replace("#include <map_fragment>", FRAGMENT_PAINT)
          .replace("#include <lights_fragment_end>", `#include <lights_fragment_end>\n${FRAGMENT_BACKLIGHT}`);
      };
      return material;
    };
    this.material = animated(new THREE.MeshStandardMaterial({ roughness: this.facts.roughness }));
    // Older releases of three.js pack a shadow's depth into a color, and newer ones ignore the color.
    this.customDepthMaterial = animated(new THREE.MeshDepthMaterial({ depthPacking: THREE.RGBADepthPacking }));
    this.customDistanceMaterial = animated(new THREE.MeshDistanceMaterial());
  }
}

function geometryOf(columns, facts) {
  const geometry = new THREE.InstancedBufferGeometry();
  const layout = { position: ["positions", 3], normal: ["normals", 3], front_uv: ["uvs", 2], back_uv: ["back_uvs", 2] };
  for (const [name, [column, width]] of Object.entries({ ...layout, shared_color: ["colors", 4], dye: ["dye", 3] })) {
    geometry.setAttribute(name, new THREE.Float32BufferAttribute(columns[column], width));
  }
  geometry.setIndex(columns.triangles);
  geometry.instanceCount = facts.slots;
  geometry.boundingBox = new THREE.Box3(...facts.bounds.map((corner) => new THREE.Vector3(...corner)));
  geometry.boundingSphere = geometry.boundingBox.getBoundingSphere(new THREE.Sphere());
  return geometry;
}

function table(texels, width, height, type) {
  const texture = new THREE.DataTexture(texels, width, height, THREE.RGBAFormat, type);
  texture.needsUpdate = texels !== null;
  return texture;
}

const VARYINGS = `
centroid varying vec4 paint_and_translucency;
varying vec4 coat_places;
flat varying vec3 own_color;`;

const VERTEX_HEAD = `${VARYINGS}
uniform highp sampler2D frame_before, frame_after, poses;
attribute vec2 front_uv, back_uv;
attribute vec4 shared_color;
attribute vec3 dye;`;

const VERTEX_START = `
Key key = animal_in(gl_InstanceID);
paint_and_translucency = shared_color + vec4(dye * key.color, 0.0);
coat_places = vec4(front_uv, back_uv);
own_color = key.color;`;

const VERTEX_PLACE = `
vec3 from_center = posed(key, 2 * gl_VertexID) * key.size;
vec3 transformed = key.place + from_center;`;

// The small offset is added in the camera's frame, where it loses no precision.
const VERTEX_PROJECTION = `
vec4 mvPosition = modelViewMatrix * vec4(key.place, 1.0) + modelViewMatrix * vec4(from_center, 0.0);
gl_Position = projectionMatrix * mvPosition;`;

const FRAGMENT_HEAD = `${VARYINGS}
uniform sampler2D coat_colors, coat_dye;`;

// An animal shows the shared color plus the dye times its own. They are added in sRGB.
const FRAGMENT_PAINT = `
vec3 paint = paint_and_translucency.rgb;
#ifdef HAS_COAT
  vec2 coat_place = gl_FrontFacing ? coat_places.xy : coat_places.zw;
  vec4 coat = texture2D(coat_colors, coat_place);
  paint = coat.rgb + texture2D(coat_dye, coat_place).rgb * own_color;
  if (coat.a < 0.5) discard;
#endif
paint = clamp(paint, 0.0, 1.0);
diffuseColor.rgb *= mix(pow((paint + 0.055) / 1.055, vec3(2.4)), paint / 12.92, lessThan(paint, vec3(0.04045)));`;

// The sun shines through wings and fins.
const FRAGMENT_BACKLIGHT = `
#if NUM_DIR_LIGHTS > 0
  vec3 from_behind = directionalLights[0].color * max(-dot(normal, directionalLights[0].direction), 0.0);
  reflectedLight.directDiffuse += from_behind * paint_and_translucency.a * BRDF_Lambert(diffuseColor.rgb);
#endif`;
