import { Engine, offsetOf, struct } from "./engine.js";
import { numberOf, refuseOthers, TeemError, unknown } from "./errors.js";
import { type OnProgress, read, readAsset, type Source } from "./files.js";
import { EVENT_KINDS, NOUNS, type PRESETS, STRUCTS, THREAT_STYLES, VIEWS } from "./generated.js";
import { Group, type Placement, spawnOf } from "./group.js";
import { Play, type ZoneOptions } from "./play.js";
import { type Settings, Tuner } from "./settings.js";
import { type Point, Space, type SpaceOptions } from "./space.js";
import { presetNamed, SpeciesLoader } from "./species.js";
import { Lure, Perches, Solid, Thing, Threat, type ThreatStyle } from "./things.js";

export type Preset = (typeof PRESETS)[number];
export type View = (typeof VIEWS)[number];
/** A preset, or one of a pack's species. */
export type SpeciesName = Preset | (string & {});

export interface OpenOptions extends SpaceOptions {
  onProgress?: OnProgress;
}

export interface CreateOptions extends SpaceOptions {
  seed?: number;
  /** By default "3d". From the "side", Y is height. "overhead" is from above, and fliers have a height. */
  view?: View;
  /** Ticks a second. By default, 60. */
  tickRate?: number;
  /** This near the observer nothing slows. Twice as far, all sleep. By default, 200 m. */
  viewDistance?: number;
  /** The side of a chunk of ground. Without it, the world takes no chunks. */
  chunkSize?: number;
  /** The heights along a chunk's side, both edges included. By default, 65. */
  chunkSamples?: number;
}

/** Any other key is a setting of the species. `length` is that of its body, which the rest follows. */
export type GroupOptions = Placement & { name?: string; length?: number } & Record<string, Settings[string]>;

export interface TriggerOptions extends ZoneOptions {
  /** The mode while somebody is inside. Without one it only makes events. */
  mode?: string;
  /** The mode once nobody is. By default, "free". */
  leave?: string;
  /** How long a switch takes, in seconds. By default, 1. */
  blend?: number;
  /** "observer" or a threat. By default, any of them. */
  by?: Threat | string;
  name?: string;
}

export interface WorldEvent {
  kind: (typeof EVENT_KINDS)[number];
  /** The name of the group, or of the trigger or lure. It is empty if that is gone. */
  group: string;
  /** The animal's, or −1 for an event of no one animal. */
  id: number;
  /** How many it befell, which is 1 but for a flush. */
  count: number;
  time: number;
  position: number[];
}

const WORLD = -1;
const THINGS = {
  threat: Threat,
  marker: Thing,
  trigger: Thing,
  solid: Solid,
  perch: Perches,
  lure: Lure,
  region: Thing,
};

/** A habitat, its animals and a clock. It needs no DOM. */
export class World extends Play {
  readonly view: View;
  /** @internal */
  readonly loader: SpeciesLoader;
  #groups = new Map<number, Group>();
  #adding: Promise<unknown> = Promise.resolve();
  #observer: Point | null = null;

  private constructor(engine: Engine, { up, pixelsPerMeter }: SpaceOptions) {
    const view = VIEWS[engine.call("world_view")];
    super(engine, new Space(up, pixelsPerMeter, view));
    this.view = view;
    this.loader = new SpeciesLoader(engine, this.space.isPixels ? view : undefined);
  }

  /** Opens the world in a pack from `teem pack`, or in a save. Neither holds `up`, so give that again. */
  static async open(pack: Source, options: OpenOptions = {}): Promise<World> {
    const { up, pixelsPerMeter, onProgress, ...others } = options;
    refuseOthers(others, "open");
    return new World(await Engine.start(read(pack, onProgress)), { up, pixelsPerMeter });
  }

  /** Makes an empty world. */
  static async create(options: CreateOptions = {}): Promise<World> {
    const { up, pixelsPerMeter, seed, view = "3d", tickRate, ...more } = options;
    const { viewDistance, chunkSize, chunkSamples, ...others } = more;
    refuseOthers(others, "create");
    const def = struct("world_def", {
      ...{ seed, tick_rate: tickRate, view: numberOf("view", view, VIEWS) },
      ...{ chunk_size: chunkSize, chunk_samples: chunkSamples },
      view_distance: viewDistance && viewDistance / (pixelsPerMeter ?? 1),
    });
    return new World(await Engine.start(readAsset("presets/none.bin"), def), { up, pixelsPerMeter });
  }

  /** Runs the whole ticks that a frame's seconds pay for, and carries the rest over. It catches up 0.25 s at most. */
  step(seconds: number): void {
    this.engine.call("step", seconds);
  }

  /** Runs the ticks of so many seconds, however many that is. */
  run(seconds: number): void {
    if (!(seconds >= 0 && seconds < Infinity))
      throw new TeemError(`seconds should be 0 or more, not ${seconds}`);
    const { tickRate } = this;
    for (let tick = Math.round(seconds * tickRate); tick > 0; tick--) this.step(1 / tickRate);
  }

  /** In an overhead view, how far up the screen each unit of height is drawn, from 0 to 4. It starts at 1. */
  setLift(lift: number): void {
    this.engine.call("set_lift", lift);
  }

  get tick(): number {
    return this.engine.call("tick");
  }

  /** The seconds at the last tick. */
  get time(): number {
    return this.engine.call("time");
  }

  get tickRate(): number {
    return this.engine.call("tick_rate");
  }

  /** A digest of the state, which is the same on every platform and in Python. */
  stateHash(): string {
    return this.engine.text("state_hash");
  }

  /** The world as a pack. Without `bodies` it is much smaller, and `loadSpecies` brings them back. */
  save({ bodies = true, ...others }: { bodies?: boolean } = {}): Uint8Array<ArrayBuffer> {
    refuseOthers(others, "save");
    const sizeAt = this.engine.room(8);
    const address = this.engine.call("save", bodies, sizeAt);
    const size = Number(new BigInt64Array(this.engine.memory, sizeAt, 1)[0]);
    return new Uint8Array(this.engine.memory, address, size).slice();
  }

  /** The bytes of memory that the engine has taken. */
  get memorySize(): number {
    return this.engine.memory.byteLength;
  }

  /** Frees all of its memory. */
  dispose(): void {
    this.engine.dispose();
    this.#groups.clear();
  }

  /** The names of the species that it has. Presets that it lacks are downloaded when a group needs them. */
  get species(): string[] {
    return this.loader.names;
  }

  /** Takes in a preset, or the species of a pack. `detail` is the finest level of a preset's bodies, from 0 to 2. */
  async loadSpecies(source: SpeciesName | Source, options: { detail?: 0 | 1 | 2 } = {}): Promise<void> {
    const { detail = 2, ...others } = options;
    refuseOthers(others, "loadSpecies");
    const preset = presetNamed(source);
    if (preset) await this.loader.preset(preset, numberOf("detail", String(detail), ["0", "1", "2"]));
    else await this.loader.addPack(source);
  }

  /** In the order added. */
  get groups(): Group[] {
    const ids = Array.from({ length: this.engine.call("group_count") }, (_, at) =>
      this.engine.call("group_at", at),
    );
    const groups = ids.map((id) => this.#groups.get(id) ?? new Group(this.engine, this.space, id));
    this.#groups = new Map(groups.map((group) => [group.id, group]));
    return groups;
  }

  group(name: string): Group {
    const { groups } = this;
    const found = groups.find((group) => group.name === name);
    if (found) return found;
    throw unknown(
      "group",
      name,
      groups.map((group) => group.name),
    );
  }

  /** Groups are added in the order asked for, whichever download ends first. */
  addGroup(species: SpeciesName, options: GroupOptions = {}): Promise<Group> {
    const needed = this.loader.need(species);
    needed.catch(() => {}); // it is reported in its turn
    const added = this.#adding.then(async () => this.#add(await needed, options));
    this.#adding = added.catch(() => {});
    return added;
  }

  /** Changes the "wind" or the "current", as in `{ wind: { speed: 4 } }`. Null calms one. */
  set(settings: Settings): void {
    new Tuner(this.engine, this.space, WORLD).set(settings);
  }

  get(path: string): number {
    return new Tuner(this.engine, this.space, WORLD).get(path);
  }

  /** Sets the hour, from 0 to 24, and the seconds that a whole day takes. Animals then keep their hours. */
  setDay(hour: number, length = 86400): void {
    this.engine.call("set_day", hour, length);
  }

  /** It throws in a world that has no day. */
  get hour(): number {
    return this.engine.call("hour");
  }

  /** Where the player or the camera was last said to be. Far from it, animals slow and sleep. */
  get observer(): Point | null {
    return this.#observer;
  }

  set observer(at: Point | null) {
    this.engine.call("set_observer", at && this.space.point(at));
    this.#observer = at;
  }

  /**
   * A tick does no more work than this many animals at the full rate, or with `null` has no limit. Animals that are
   * far from the observer or out of its sight give way.
   */
  get budget(): number | null {
    return this.engine.call("budget") || null;
  }

  set budget(budget: number | null) {
    this.engine.call("set_budget", budget ?? 0);
  }

  /** Frightens the animals within `radius` once. They scatter, and those that sit take off. */
  startle(at: Point, radius: number): void {
    this.engine.call("startle", this.space.point(at), this.space.length(radius));
  }

  /** Something that animals mind when they are within `radius`. Move it at each frame. */
  addThreat(at: Point, radius: number, options: { style?: ThreatStyle; name?: string } = {}): Threat {
    const { style = "run_away", name, ...others } = options;
    refuseOthers(others, "addThreat");
    const where = [this.space.point(at), this.space.length(radius)];
    const id = this.engine.call("add_threat", ...where, numberOf("style", style, THREAT_STYLES), name);
    return new Threat(this.engine, this.space, id);
  }

  /** A point that frightens nobody, which behaviors and modes can follow. */
  addMarker(at: Point, { name, ...others }: { name?: string } = {}): Thing {
    refuseOthers(others, "addMarker");
    return new Thing(this.engine, this.space, this.engine.call("add_marker", this.space.point(at), name));
  }

  /** A zone that switches modes while the observer or a threat is inside. */
  addTrigger(at: Point, options: TriggerOptions): Thing {
    const { radius, size, mode, leave, blend, groups, by, name, ...others } = options ?? {};
    refuseOthers(others, "addTrigger");
    const own = { mode, leave, blend, name, by: typeof by === "object" ? by.name : by };
    const def = struct("trigger_def", { ...this.zone(at, { radius, size, groups }), ...own });
    return new Thing(this.engine, this.space, this.engine.call("add_trigger", def));
  }

  /** A named thing, such as one that came with the pack. */
  find<Noun extends keyof typeof THINGS>(noun: Noun, name: string): (typeof THINGS)[Noun]["prototype"] {
    const id = this.engine.call("find", numberOf("kind of thing", noun, NOUNS), name);
    return new THINGS[noun](this.engine, this.space, id);
  }

  /** The names of all its things, such as threats, solids and lures. */
  get thingNames(): string[] {
    return Array.from({ length: this.engine.call("thing_count") }, (_, at) =>
      this.engine.text("name", this.engine.call("thing_at", at)),
    );
  }

  /** What the last step did, in order of time. */
  get events(): WorldEvent[] {
    const [count, { size }] = [this.engine.call("event_count"), STRUCTS.event];
    if (!count) return [];
    const names = new Map(this.groups.map((group) => [group.id, group.name]));
    const first = this.engine.room(size * count);
    this.engine.call("read_events", first, count);
    return Array.from({ length: count }, (_, index) => {
      const address = first + size * index;
      const { source, animal, ...own } = this.engine.read("event", address);
      const place = new Float64Array(this.engine.memory, address + offsetOf("event", "position"), 3).slice();
      const kind = EVENT_KINDS[own.kind];
      const isThings = source >= 0 && ["entered", "left", "eaten"].includes(kind);
      const group = isThings ? this.engine.text("name", source) : (names.get(source) ?? "");
      return {
        kind,
        group,
        id: animal,
        count: own.count,
        time: own.time,
        position: [...this.space.toHost(place)],
      };
    });
  }

  #add(species: string, options: GroupOptions): Group {
    const { name, count, at, radius, positions, velocities, seated, ...settings } = options;
    // A lone value is more likely a misspelled option than a setting, which are tables but for a few.
    for (const [key, value] of Object.entries(settings))
      if (value !== undefined && value?.constructor !== Object && !/^(scale|active|length)$|\./.test(key))
        throw unknown("option", key, [
          ..."name count at radius positions velocities seated".split(" "),
          "a setting",
        ]);
    const spawn = spawnOf(this.space, { count, at, radius, positions, velocities, seated });
    const taken = this.groups.map((group) => group.name);
    let own = name ?? species;
    for (let number = 2; name === undefined && taken.includes(own); number++) own = `${species} ${number}`;
    // Settings such as `scale` bear on where animals start, so those come once the group is tuned.
    const isTuned = Object.keys(settings).length > 0;
    this.engine.call("add_group", species, own, isTuned ? null : spawn);
    const group = this.group(own);
    try {
      group.set(settings);
      if (isTuned && spawn) this.engine.call("add_animals", group.id, spawn);
    } catch (error) {
      group.remove();
      throw error;
    }
    return group;
  }
}
