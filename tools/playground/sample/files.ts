/** The cluster that the page starts with. One of its options is misspelt, to show a problem. */

import type { Files } from "../layout.js";
import { encode } from "../text.js";
import manifest from "./modinfo.lua";
import overrides from "./modoverrides.lua";
import worldgen from "./worldgenoverride.lua";

export const SAMPLE: Files = {
  "Sample/cluster.ini": encode(""),
  "Sample/Master/modoverrides.lua": encode(overrides),
  "Sample/Master/worldgenoverride.lua": encode(worldgen),
  "Sample/mods/MinersLantern/modinfo.lua": encode(manifest),
};
