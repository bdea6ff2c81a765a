/** Where among the open files the clusters and the mods are, going by their paths alone. */

import type { Place } from "dstlua";
import type { Bytes } from "./text.js";

export type Files = Record<string, Bytes>;

export const MANIFEST = "modinfo.lua";
export const OVERRIDES = "modoverrides.lua";
export const LEVEL_DATA = "leveldataoverride.lua";
export const WORLDGEN = "worldgenoverride.lua";
export const SETUP = "dedicated_server_mods_setup.lua";
export const MOD_SETTINGS = "modsettings.lua";
const SHARD_FILES = [OVERRIDES, WORLDGEN, LEVEL_DATA];
/** In the order in which an admin looks for them. */
export const GAME_FILES = [...SHARD_FILES, SETUP, MOD_SETTINGS, MANIFEST];

/** Made-up folders: one around the folders that were opened, and the others for files that came without any. */
export const LOOSE = { top: "(top)", shard: "(shard)", mod: "(mod)", mods: "(mods)" };

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const isUnder = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);
export const isManifest = (path: string): boolean => nameOf(path).toLowerCase() === MANIFEST;
export const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];

/** The path as the user knows it. */
export function labelOf(path: string): string {
  const madeUp = Object.values(LOOSE).find((folder) => path.startsWith(`${folder}/`));
  return madeUp ? path.slice(madeUp.length + 1) : path;
}

/** The game's file that this is, or is a copy of, such as `modoverrides (1).lua`. */
export const gameNameOf = (path: string): string | undefined =>
  GAME_FILES.find((name) => nameOf(path).toLowerCase().includes(name.replace(".lua", "")));

export function homeOf(name: string): string {
  if (name === MANIFEST) return `${LOOSE.mod}/${name}`;
  return `${[SETUP, MOD_SETTINGS].includes(name) ? LOOSE.mods : LOOSE.shard}/${name}`;
}

/** The files that may be put on screen. A cluster's settings, token and save index hold secrets. */
export function visiblePaths(files: Files): string[] {
  const mayShow = (path: string): boolean =>
    isUnder(path, LOOSE.shard) ? !/\.ini$|token/i.test(path) : /\.lua$/i.test(path) && !!gameNameOf(path);
  const rank = (path: string): number =>
    2 * GAME_FILES.indexOf(gameNameOf(path) ?? MANIFEST) + Number(!path.includes("/Master/"));
  const isTranslation = (path: string): boolean => gameNameOf(path) === MANIFEST && !isManifest(path);
  const paths = Object.keys(files).filter((path) => mayShow(path) && !isTranslation(path));
  return paths.sort().sort((one, other) => rank(one) - rank(other));
}

const foldersWith = (files: Files, names: string[]): string[] =>
  unique(Object.keys(files).flatMap((path) => (names.includes(nameOf(path)) ? folderOf(path) : []))).sort();

/** Each cluster's folder. Shards without a `cluster.ini` count as one too. */
export function clustersIn(files: Files): string[] {
  const clusters = foldersWith(files, ["cluster.ini"]);
  const known = [...clusters, ...foldersWith(files, [MANIFEST])];
  const others = foldersWith(files, ["server.ini", ...SHARD_FILES]).filter(
    (shard) => !known.some((folder) => isUnder(shard, folder)),
  );
  return unique([...clusters, ...others.map((shard) => folderOf(shard) || shard)]);
}

const INSIDE_GAME = /^(.*?)\/(?:ugc_mods\/|data\/databundles\/scripts\.zip$)/;

export interface Install {
  place: Place;
  manifests: string[];
  /** Whether the list of downloads is here. If not, an edit must not make up a new one. */
  hasSetup: boolean;
  /** False if manifests were added one by one, so that a mod's absence means nothing. */
  isWhole: boolean;
}

/** The mods inside the cluster, and those that are in no cluster. */
export function installOf(files: Files, cluster: string): Install {
  const others = clustersIn(files).filter((other) => !isUnder(cluster, other));
  const paths = Object.keys(files).filter((path) => ![LOOSE.mod, ...others].some((other) => isUnder(path, other)));
  const manifests = paths.filter(isManifest);
  const setups = paths.filter((path) => nameOf(path) === SETUP);
  const game = paths.map((path) => INSIDE_GAME.exec(path)?.[1]).find(Boolean) ?? null;
  const isInstalled = (folder: string): boolean =>
    game !== null && ["mods", "ugc_mods"].some((name) => isUnder(folder, `${game}/${name}`));
  const mods = unique([...manifests.map(folderOf), ...setups].map(folderOf)).filter((folder) => !isInstalled(folder));
  return {
    place: { game, mods },
    manifests,
    hasSetup: setups.length > 0,
    isWhole: manifests.some((path) => ![LOOSE.mods, LOOSE.top].includes(folderOf(folderOf(path)))),
  };
}
