import type { Engine } from "./engine.js";
import { unknown } from "./errors.js";
import { read, readAsset, type Source } from "./files.js";
import { CORE_PRESETS, PRESETS, SLANTED_PRESETS } from "./generated.js";

// Presets come with coarse bodies, and finer ones follow when an animal is seen up close.
const FIRST_DETAIL = 2;

/** The species that a world has, and the presets that it downloads. */
export class SpeciesLoader {
  /** It grows whenever bodies may have been replaced. */
  revision = 0;
  #engine: Engine;
  #spriteView: string | undefined;
  #details = new Map<string, number>();
  #restored = new Set<string>();
  #downloads = new Map<string, Promise<void>>();

  /** With a `spriteView`, presets come as sprites, at sizes and speeds that suit a screen. */
  constructor(engine: Engine, spriteView: string | undefined) {
    [this.#engine, this.#spriteView] = [engine, spriteView];
    // A save may have presets that were downloaded before it was made.
    for (let index = engine.call("species_count") - 1; index >= 0; index--) {
      const name = engine.text("species_name", index);
      if (engine.call("species_source", index) && presetNamed(name) === name) this.#restored.add(name);
    }
  }

  get names(): string[] {
    const count = this.#engine.call("species_count");
    return [
      ...new Set(Array.from({ length: count }, (_, index) => this.#engine.text("species_name", index))),
    ];
  }

  async addPack(source: Source): Promise<void> {
    const [pack] = await Promise.all([read(source), this.#engine.makeWhole()]);
    this.#add(pack);
  }

  /** Resolves to the species' own name, once the world has it. */
  async need(given: string): Promise<string> {
    const { names } = this;
    if (names.includes(given)) return given;
    const name = presetNamed(given);
    if (!name) throw unknown("species", given, [...new Set([...names, ...PRESETS])].sort());
    if (!names.includes(name)) await this.preset(name);
    return name;
  }

  preset(name: string, detail = FIRST_DETAIL): Promise<void> {
    // Only birds look other in an overhead view than in a top view.
    const isPlain = this.#spriteView === "overhead" && !SLANTED_PRESETS.some((each) => each === name);
    const view = isPlain ? "top" : this.#spriteView;
    const file = `presets/${name}.${view ?? Math.min(detail, FIRST_DETAIL)}.bin`;
    let download = this.#downloads.get(file);
    if (!download) {
      const isInCore = CORE_PRESETS.some((each) => each === name);
      download = Promise.all([readAsset(file), isInCore || this.#engine.makeWhole()]).then(([pack]) => {
        if (detail >= (this.#details.get(name) ?? Infinity)) return;
        this.#add(pack);
        this.#details.set(name, detail);
      });
      this.#downloads.set(file, download);
      download.catch(() => this.#downloads.delete(file));
    }
    return download;
  }

  /** Gets finer bodies for a preset that was downloaded. Other species have all that they ever will. */
  async refine(name: string, detail: number): Promise<void> {
    if (detail < (this.#details.get(name) ?? (this.#restored.has(name) ? FIRST_DETAIL : 0)))
      await this.preset(name, detail);
  }

  #add(pack: Uint8Array): void {
    this.#engine.call("add_species", pack, pack.length);
    this.revision++;
  }
}

/** "Cabbage white" and "cabbageWhite" are "cabbage_white". */
export function presetNamed(given: unknown): string | undefined {
  const plain = (name: unknown) =>
    String(name)
      .toLowerCase()
      .replace(/[\s_-]/g, "");
  return PRESETS.find((name) => plain(name) === plain(given));
}
