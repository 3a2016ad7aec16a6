import { Object3D, PerspectiveCamera, Quaternion, Raycaster, Vector2, Vector3 } from "three";

import { Troupe } from "../../../src/teem/export/players/three/troupe.js";
import { Troupes } from "../../../src/teem/export/players/three/troupes.js";
import { TeemError } from "../errors.js";
import type { OnProgress, Source } from "../files.js";
import type { Group } from "../group.js";
import type { SolidOptions } from "../level.js";
import { Pace } from "../pace.js";
import { Pointer, type PointerOptions } from "../pointer.js";
import type { LureOptions } from "../play.js";
import type { Lure, Solid, Thing, Threat, ThreatStyle } from "../things.js";
import { type CreateOptions, type GroupOptions, type SpeciesName, World } from "../world.js";
import { drawnBody } from "./bodies.js";
import { Follower, poseIn, SolidFollower } from "./followers.js";
import { trianglesOf } from "./triangles.js";

// From three.js's way of facing, +Z with +Y up, to a body's own.
const TO_BODY = new Quaternion(0.5, 0.5, 0.5, 0.5);
// After a failed download of finer bodies, the coarse ones serve for this long.
const RETRY_MS = 10_000;

/** Live animals, as an object to add to a scene. It dispatches "happened" for each event. */
export class Animals extends Troupes {
  /** It has this object's axes and units, with Y up. */
  readonly world: World;
  readonly pace = new Pace();
  /** Far from this object, animals slow and sleep. Without one, all are awake. */
  observer: Object3D | null = null;
  /** How far off an observer that is a perspective camera sees an animal. With 0, it is the view distance. */
  sightDistance = 0;
  /** The finest level of the presets' bodies to download, from 0 to 2. */
  finestDetail = 0;
  /** A body that would be fewer pixels across is enlarged to this, so that far flocks stay in sight. */
  leastPixels = 0;
  #troupes = new Map<Group, Troupe[]>();
  #followers: Follower[] = [];
  #pointers: Pointer[] = [];
  #looksRevision = 0;
  #nextDownload = 0;
  #hadObserver = false;
  /** The names of the things that came with the world, and that no object stands for yet. */
  #unclaimed: Set<string>;

  /** The world should have been made with `up: "y"`. */
  constructor(world: World) {
    super();
    if (!world) throw new TeemError("Animals can't be cloned or made empty; use `await Animals.create()`");
    this.world = world;
    this.#unclaimed = new Set(world.thingNames);
    this.#show();
  }

  /** Makes an empty world. */
  static async create(options: Omit<CreateOptions, "up" | "pixelsPerMeter"> = {}): Promise<Animals> {
    return new this(await World.create({ ...options, up: "y" }));
  }

  /** Opens a pack from `teem pack`, or a save. Add your objects again, and each takes over what it had. */
  static async open(pack: Source, options: { onProgress?: OnProgress } = {}): Promise<Animals> {
    return new this(await World.open(pack, { ...options, up: "y" }));
  }

  async addGroup(species: SpeciesName, options?: GroupOptions): Promise<Group> {
    const group = await this.world.addGroup(species, options);
    this.#show();
    return group;
  }

  /** Takes an object's meshes as they stand for the level, and finds the perches on them. Animals keep over it. */
  addLevel(object: Object3D, options: Omit<SolidOptions, "at" | "rotation"> = {}): Solid {
    const [name, saved] = this.#claim("solid", options.name, "level");
    if (saved) return saved;
    this.updateWorldMatrix(true, false);
    const { vertices, indices } = trianglesOf(object, this.matrixWorld.clone().invert());
    return this.world.addTriangles(vertices, indices, { level: true, ...options, name });
  }

  /** A solid that moves and turns with an object. It carries its sitters, and shoves others aside. */
  addSolid(object: Object3D, options: Omit<SolidOptions, "at" | "rotation"> = {}): Follower<Solid> {
    const [name, saved] = this.#claim("solid", options.name);
    return this.#follow(new SolidFollower(object, this, this.world, { ...options, name }, saved));
  }

  /** Animals mind the object when they are within `radius` of it. */
  addThreat(
    object: Object3D,
    radius: number,
    options?: { style?: ThreatStyle; name?: string },
  ): Follower<Threat> {
    const [name, saved] = this.#claim("threat", options?.name);
    saved?.change(radius, options?.style);
    const make = (at: Vector3) => saved ?? this.world.addThreat(at, radius, { ...options, name });
    return this.#follow(new Follower(object, this, make));
  }

  /** A point that goes with the object, which behaviors and modes can follow by its name. */
  addMarker(object: Object3D, options?: { name?: string }): Follower {
    const [name, saved] = this.#claim("marker", options?.name);
    const make = (at: Vector3) => saved ?? this.world.addMarker(at, { ...options, name });
    return this.#follow(new Follower<Thing>(object, this, make));
  }

  /** Animals come to the object, and eat until the lure is gone. */
  addLure(object: Object3D, options?: LureOptions): Follower<Lure> {
    const [name, saved] = this.#claim("lure", options?.name);
    const make = (at: Vector3) => saved ?? this.world.addLure(at, { ...options, name });
    return this.#follow(new Follower(object, this, make));
  }

  /** Has animals react to the pointer over the renderer's canvas. It is as far off as the nearest of them. */
  addPointer(canvas: Element, options: PointerOptions = {}): Pointer {
    const locate = (x: number, y: number, radius: number) => {
      const [box, { camera }] = [canvas.getBoundingClientRect(), this];
      if (!camera || !box.width || !box.height) return undefined;
      const [ray, beside] = [0, radius].map((shift) => {
        const place = new Vector2((x + shift - box.left) / box.width, (y - box.top) / box.height);
        const raycaster = new Raycaster();
        raycaster.setFromCamera(new Vector2(2 * place.x - 1, 1 - 2 * place.y), camera);
        return raycaster;
      });
      const point = this.pick(ray, Infinity)?.point;
      if (!point) return undefined;
      const edge = this.worldToLocal(beside.ray.closestPointToPoint(point, new Vector3()));
      return { at: this.worldToLocal(point), radius: edge.distanceTo(point) };
    };
    const pointer = new Pointer(this.world, canvas, locate, options);
    this.#pointers.push(pointer);
    return pointer;
  }

  /** Call this at each frame. Without `seconds`, it steps by the time since the last call. */
  update(seconds?: number): void {
    const step = this.pace.take(seconds);
    this.#followers = this.#followers.filter((each) => !each.isRemoved);
    this.#pointers = this.#pointers.filter((each) => !each.isRemoved);
    if (step) {
      for (const each of [...this.#followers, ...this.#pointers]) each.update();
      if (this.observer || this.#hadObserver)
        this.world.observer = this.observer && poseIn(this, this.observer).at;
      if (this.observer instanceof PerspectiveCamera) this.#lookThrough(this.observer);
      this.#hadObserver = Boolean(this.observer);
      this.world.step(step);
    }
    this.#show();
    this.#refine();
    for (const { position, ...event } of step ? this.world.events : []) {
      this.dispatchEvent({ type: "happened", ...event, position: new Vector3().fromArray(position) });
    }
  }

  override getAnimal(id: number, target = new Object3D()): Object3D | null {
    const found = super.getAnimal(id, target);
    found?.quaternion.multiply(TO_BODY);
    return found;
  }

  /** Frees the world and the graphics card's memory, and leaves the scene. */
  override dispose(): void {
    for (const pointer of this.#pointers.splice(0)) pointer.remove();
    for (const follower of this.#followers.splice(0)) follower.isRemoved = true;
    this.#troupes.clear();
    for (const troupe of [...this.troupes]) this.dismiss(troupe);
    this.removeFromParent();
    this.world.dispose();
  }

  #lookThrough(camera: PerspectiveCamera): void {
    const corner = Math.tan((camera.getEffectiveFOV() * Math.PI) / 360) * Math.hypot(1, camera.aspect);
    const ahead = camera
      .getWorldDirection(new Vector3())
      .transformDirection(this.matrixWorld.clone().invert());
    this.world.setSight({
      toward: ahead,
      angle: (Math.atan(corner) * 360) / Math.PI,
      distance: this.sightDistance,
    });
  }

  /** The name for an object's thing, and the thing of that name that came with a save, if there is one. */
  #claim<Noun extends "solid" | "threat" | "marker" | "lure">(
    noun: Noun,
    given?: string,
    stem: string = noun,
  ) {
    let name = given;
    const taken = new Set(name === undefined ? this.world.thingNames : []);
    for (let number = 1; name === undefined; number++) {
      const own = `${stem} of object ${number}`;
      if (this.#unclaimed.has(own) || !taken.has(own)) name = own;
    }
    try {
      return [name, this.#unclaimed.delete(name) ? this.world.find(noun, name) : undefined] as const;
    } catch {
      // It has been removed since, or is another kind of thing.
      return [name, undefined] as const;
    }
  }

  #follow<Own extends Follower>(follower: Own): Own {
    this.#followers.push(follower);
    return follower;
  }

  /** Groups may have come and gone through `world` as well. */
  #show(): void {
    const { groups, loader } = this.world;
    for (const [group, troupes] of this.#troupes) {
      if (groups.includes(group)) continue;
      for (const troupe of troupes) this.dismiss(troupe);
      this.#troupes.delete(group);
    }
    for (const group of groups) {
      const [troupes, poses] = [this.#troupes.get(group) ?? this.#cast(group), group.poses()];
      troupes.forEach((troupe, kind) => {
        const mayBeFiner = loader.revision !== this.#looksRevision && troupe.body.detail > 0;
        if (mayBeFiner && group.body(kind).levels > troupe.body.levels.length)
          troupe.wear(drawnBody(group, kind));
        troupe.leastPixels = this.leastPixels;
        troupe.show(poses);
      });
    }
    this.#looksRevision = loader.revision;
    this.notePosesChanged();
  }

  #cast(group: Group): Troupe[] {
    const { kindCount: length, name } = group;
    const troupes = Array.from(
      { length },
      (_, kind) => new Troupe(drawnBody(group, kind), length > 1 ? { kind } : {}),
    );
    for (const troupe of troupes) this.enlist(Object.assign(troupe, { name }), name);
    this.#troupes.set(group, troupes);
    return troupes;
  }

  #refine(): void {
    for (const [group, [troupe]] of this.#troupes) {
      const detail = Math.max(troupe.wantedDetail, this.finestDetail);
      if (detail >= troupe.body.detail || performance.now() < this.#nextDownload) continue;
      this.world.loader
        .refine(group.species, detail)
        .catch(() => (this.#nextDownload = performance.now() + RETRY_MS));
    }
  }
}
