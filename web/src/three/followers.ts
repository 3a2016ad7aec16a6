// Things in a world that go where an Object3D goes.
import { Matrix4, type Object3D, Quaternion, Vector3 } from "three";

import type { SolidOptions } from "../level.js";
import type { Solid, Thing } from "../things.js";
import type { World } from "../world.js";
import { checked, trianglesOf } from "./triangles.js";

// A solid is made anew when its scale has changed by more than this share.
const SCALE_TOLERANCE = 0.01;

export class Follower<Own extends Thing = Thing> {
  readonly object: Object3D;
  /** What stands for the object in the world. */
  thing: Own;
  /** @internal */
  isRemoved = false;
  protected readonly within: Object3D;

  /** @internal */
  constructor(object: Object3D, within: Object3D, make: (at: Vector3) => Own) {
    [this.object, this.within] = [object, within];
    this.thing = make(poseIn(within, object).at);
  }

  get name(): string {
    return this.thing.name;
  }

  remove(): void {
    if (!this.isRemoved) this.thing.remove();
    this.isRemoved = true;
  }

  /** @internal */
  update(): void {
    this.thing.move(poseIn(this.within, this.object).at);
  }
}

export class SolidFollower extends Follower<Solid> {
  #make: () => Solid;
  #scale: Vector3;

  constructor(object: Object3D, within: Object3D, world: World, options: SolidOptions, saved?: Solid) {
    const make = () => {
      const { at, rotation } = poseIn(within, object);
      const unscaled = new Matrix4()
        .compose(at, rotation, new Vector3(1, 1, 1))
        .premultiply(within.matrixWorld);
      const { vertices, indices } = trianglesOf(object, unscaled.invert());
      return world.addTriangles(vertices, indices, { ...options, at, rotation });
    };
    super(object, within, saved ? () => saved : make);
    [this.#make, this.#scale] = [make, poseIn(within, object).scale];
  }

  override update(): void {
    const { at, rotation, scale } = poseIn(this.within, this.object);
    // Something that is scaled to nothing has no rotation, and stays as it was.
    if (!(scale.x * scale.y * scale.z)) return;
    if (scale.distanceTo(this.#scale) <= SCALE_TOLERANCE * scale.length())
      return this.thing.move(at, { rotation });
    this.thing.remove();
    [this.thing, this.#scale] = [this.#make(), scale];
  }
}

export function poseIn(within: Object3D, object: Object3D) {
  const pose = { at: new Vector3(), rotation: new Quaternion(), scale: new Vector3() };
  within.updateWorldMatrix(true, false);
  checked(object).updateWorldMatrix(true, false);
  within.matrixWorld
    .clone()
    .invert()
    .multiply(object.matrixWorld)
    .decompose(pose.at, pose.rotation, pose.scale);
  return pose;
}
