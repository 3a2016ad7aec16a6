// How each scene is shown. One that isn't listed gets the usual look.

export interface Look {
  /** The camera, from its target. Y is up. */
  from: number[];
  /** By default the camera keeps the first group in the middle. */
  target?: number[];
  fieldOfView?: number;
  /** How far one sees through the air or the water, in meters. */
  visibility?: number;
  /** The sun's azimuth and elevation in degrees, in place of the scene's own. */
  sun?: [number, number];
  setting?: "water" | "pond" | "indoors" | "tank";
  /** How many of its seconds pass in one. */
  speed?: number;
  /** It follows the scene's own description. */
  note?: string;
  hasGrass?: boolean;
  /** How many pixels across a far animal is drawn, at the least. */
  leastPixels?: number;
}

const LOOKS: Record<string, Look> = {
  murmuration: { from: [74, -9, 30], visibility: 1100, leastPixels: 4.5 },
  city: { from: [12.7, 0.2, 17.8], target: [-42, 2.2, 31], visibility: 1500 },
  meadow: { from: [2.2, 0.45, 1.1], target: [3, 71.6, -5.5], visibility: 500, hasGrass: true },
  reef: { from: [6.5, 0.2, 5], target: [0, -5.2, 0], visibility: 30, setting: "water", fieldOfView: 55 },
  pond: { from: [0, 9.5, 5.5], target: [0, 0, 0.3], setting: "pond", sun: [140, 58], fieldOfView: 45 },
  millpond: { from: [-9, 1.3, 2], target: [11, 1.7, -1], visibility: 500, leastPixels: 4 },
  alley: { from: [-5, 0.3, 0.3], target: [1.5, 0.5, 0], fieldOfView: 50, leastPixels: 3 },
  barn: { from: [-16.5, 0.2, -2.4], target: [0, 4, 0], setting: "indoors", fieldOfView: 58, leastPixels: 11 },
  bats: { from: [26, -6, 10], visibility: 900, leastPixels: 6 },
  day: { from: [-95, 6, 50], visibility: 1600, leastPixels: 5 },
  endless: { from: [60, -4, 60], visibility: 600, leastPixels: 5, note: "Here it has only its first tiles." },
  sunbleak: { from: [0, 3.3, 2.4], target: [0, 0, 0.3], setting: "tank", sun: [160, 65], leastPixels: 10 },
  couzin: { from: [11, 9, 11], setting: "tank", sun: [160, 55] },
  vicsek: {
    from: [0, 9, 6.5],
    target: [0, 0, 0.8],
    setting: "tank",
    sun: [160, 65],
    speed: 20,
    leastPixels: 12,
  },
};

/** The order in which the scenes are offered. */
export const FIRST_SCENES = Object.keys(LOOKS);

export const lookOf = (scene: string): Look => LOOKS[scene] ?? { from: [40, 10, 40] };
