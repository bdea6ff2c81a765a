/** All that the user has opened, changed and chosen, with its undo. Every answer on the page follows from it. */

import { computed, signal } from "@preact/signals";
import { type Files, clustersIn, isManifest, isUnder, visiblePaths } from "./layout.js";
import { SAMPLE } from "./sample/files.js";
import { type Bytes, sameBytes } from "./text.js";
import type { Picks } from "./worker/fields.js";

export interface Work {
  /** Differs each time that something is opened. */
  id: number;
  files: Files;
  /** The files as they were opened. */
  originals: Files;
  /** The file in the editor. */
  shown: string;
  /** The cluster that the forms are about, and the one shard of it if not all. */
  cluster: string;
  shard: string;
  /** The folder of the listed mod whose form is open. */
  openMod: string;
  /** For a manifest that no server lists: its id, and what was chosen in its form. */
  modId: string;
  picks: Picks;
  /** Empty for the cluster's own. */
  locale: string;
  encoding: string;
}

export const NO_CHOICES = { modId: "", picks: {} };
const MAX_UNDO = 200;

export function opened(files: Files): Omit<Work, "locale" | "encoding"> {
  const [paths, clusters] = [visiblePaths(files), clustersIn(files)];
  const holds = (folder: string) => (path: string) => isUnder(path, folder);
  const cluster = clusters.find((folder) => paths.some(holds(folder))) ?? clusters[0] ?? "";
  const shown = paths.find(cluster ? holds(cluster) : isManifest) ?? paths[0] ?? "";
  return { id: Math.random(), files, originals: files, shown, cluster, shard: "", openMod: "", ...NO_CHOICES };
}

export const SAMPLE_ID = 0;
export const work = signal<Work>({
  ...opened(SAMPLE),
  id: SAMPLE_ID,
  openMod: "MinersLantern",
  locale: "",
  encoding: "utf-8",
});
export const notice = signal<{ text: string; isError?: boolean } | undefined>(undefined);
export const past = signal<Work[]>([]);
export const future = signal<Work[]>([]);
let isTyping = false;

/** Changes what is in view, which is not worth an undo. */
export function select(parts: Partial<Work>): void {
  work.value = { ...work.value, ...parts };
}

/** A run of typing is one step here. The editor has its own, finer undo. */
export function change(parts: Partial<Work>, isTyped = false): void {
  if (!(isTyped && isTyping)) past.value = [...past.value.slice(-MAX_UNDO), work.value];
  isTyping = isTyped;
  if (future.value.length > 0) future.value = [];
  notice.value = undefined;
  select(parts);
}

function travel(from: typeof past, to: typeof past): void {
  const next = from.value.at(-1);
  if (!next) return;
  from.value = from.value.slice(0, -1);
  to.value = [...to.value, work.value];
  isTyping = false;
  notice.value = undefined;
  work.value = next;
}

export const undo = travel.bind(null, past, future);
export const redo = travel.bind(null, future, past);

export const changes = computed((): Files => {
  const { files, originals } = work.value;
  return Object.fromEntries(Object.entries(files).filter(([path, bytes]) => !sameBytes(bytes, originals[path])));
});

const saved = new WeakSet<Bytes>();

export function markSaved(bytes: Bytes): void {
  saved.add(bytes);
}

export const hasUnsaved = (): boolean => Object.values(changes.value).some((bytes) => !saved.has(bytes));
