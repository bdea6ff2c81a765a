/** Which of the game's files a pasted or oddly named text is, going by what it gives when it is run. */

import { info, run } from "dstlua";
import { LEVEL_DATA, MANIFEST, MOD_SETTINGS, OVERRIDES, SETUP, WORLDGEN } from "../layout.js";
import type { Bytes } from "../text.js";
import { isObject, orNothing } from "./common.js";

export function guess(bytes: Bytes, fileName?: string): string | undefined {
  // Saves have no extension but `.meta`, and the library knows them by their names.
  if (fileName !== undefined && !/\.(?!meta$)\w+$/.test(fileName)) return undefined;
  if (orNothing(() => info(bytes).api_version)) return MANIFEST;
  const table = orNothing(() => run(bytes, { as: "data" }));
  if (isObject(table)) {
    if ("override_enabled" in table) return WORLDGEN;
    if ("overrides" in table) return "id" in table ? LEVEL_DATA : WORLDGEN;
    if (Object.values(table).some((entry) => isObject(entry) && "enabled" in entry)) return OVERRIDES;
  }
  if (Array.isArray(table) && table.length === 0) return OVERRIDES;
  const runsAs = (name: string): boolean => {
    const calls = orNothing(() => run(bytes, { fileName: name }));
    return Array.isArray(calls) && calls.length > 0;
  };
  return [SETUP, MOD_SETTINGS].find(runsAs);
}
