/** What the user can do to the work. Each action waits for those before it, so none is lost. */

import { editsUnderWay, noteTyping } from "./answers.js";
import { ask } from "./client.js";
import { type Given, readAll } from "./intake.js";
import {
  type Files,
  LOOSE,
  MANIFEST,
  OVERRIDES,
  folderOf,
  gameNameOf,
  homeOf,
  isManifest,
  labelOf,
  unique,
} from "./layout.js";
import { NO_CHOICES, SAMPLE_ID, type Work, change, hasUnsaved, notice, opened, select, work } from "./state.js";
import { type Bytes, counted, encode, messageOf } from "./text.js";
import type { Edit } from "./worker/edit.js";
import type { LoneMod } from "./worker/manifest.js";

let queue = Promise.resolve();

function inTurn(action: () => Promise<void>): void {
  const fail = (error: unknown): void => {
    // The forms are drawn again, without the choice that was refused.
    select({});
    notice.value = { text: messageOf(error), isError: true };
  };
  editsUnderWay.value += 1;
  queue = queue
    .then(action)
    .catch(fail)
    .finally(() => (editsUnderWay.value -= 1));
}

function replace(files: Files): void {
  const hasLost = hasUnsaved() || Object.keys(work.value.picks).length > 0;
  change(opened(files));
  if (hasLost) notice.value = { text: "Your changes to the earlier files were not saved. Undo brings them back." };
}

/** Reads the files. Each that came without a folder gets the place and the name that the game knows it by. */
async function take(given: Given[]): Promise<Files> {
  const files = await readAll(given);
  const placed: Files = {};
  const hasFolders = Object.keys(files).some(folderOf);
  const homeFor = async (path: string, bytes: Bytes): Promise<string> =>
    folderOf(path) || (hasFolders && !gameNameOf(path))
      ? `${LOOSE.top}/${path}`
      : homeOf(gameNameOf(path) ?? (await ask("guess", bytes, path)) ?? path);
  for (const [path, bytes] of Object.entries(files)) {
    const home = await homeFor(path, bytes);
    if (home in placed) throw new Error(`Two of these are a ${labelOf(home)}. Open them one by one, or as a folder.`);
    placed[home] = bytes;
  }
  return placed;
}

export function open(given: Given[] | Promise<Given[]>): void {
  inTurn(async () => {
    const files = await take(await given);
    const { shown, cluster } = opened(files);
    if (!shown && !cluster) throw new Error("There is no mod, cluster or Lua file of the game in that.");
    replace(files);
  });
}

export function startEmpty(): void {
  replace({ [homeOf(MANIFEST)]: encode("") });
}

export const isLone = ({ files }: Work): boolean => Object.keys(files).length === 1;

/** Text that is pasted over all of the sample, or of a lone file, is another file. */
export function writeText(text: string, { isWhole, isPasted }: { isWhole: boolean; isPasted: boolean }): void {
  const [bytes, { files, shown, id }] = [encode(text), work.value];
  if (isWhole && isPasted && (id === SAMPLE_ID || isLone(work.value))) {
    inTurn(async () => replace({ [homeOf((await ask("guess", bytes)) ?? MANIFEST)]: bytes }));
  } else {
    noteTyping();
    change({ files: { ...files, [shown]: bytes }, ...(isWhole && NO_CHOICES) }, !isWhole);
  }
}

/** Reads the lone file as another of the game's files. */
export function rename(name: string): void {
  const moved = (files: Files): Files => ({ [homeOf(name)]: files[work.value.shown] ?? encode("") });
  change({ ...opened(moved(work.value.files)), originals: moved(work.value.originals) });
}

/** More of the user's own files, which are no change to give back. */
const withAdded = (base: Work, added: Files): Work => ({
  ...base,
  files: { ...added, ...base.files },
  originals: { ...added, ...base.originals },
});

export function addMods(given: Given[]): void {
  inTurn(async () => {
    const added = await take(given);
    const count = Object.keys(added).filter(isManifest).length;
    if (count === 0) throw new Error(`There is no ${MANIFEST} in that folder.`);
    change(withAdded(work.value, added));
    notice.value = { text: `Found ${counted(count, "mod")}.` };
  });
}

const installedAs = (folder: string, manifest: Bytes): Files => ({ [`${LOOSE.mods}/${folder}/${MANIFEST}`]: manifest });

async function onlyFile(given: Given[], name: string): Promise<Bytes> {
  const found = Object.entries(await take(given)).find(([path]) => path.endsWith(`/${name}`));
  if (!found) throw new Error(`That is not a ${name}, and holds none.`);
  return found[1];
}

export function addManifest(folder: string, given: Given[]): void {
  inTurn(async () => change(withAdded(work.value, installedAs(folder, await onlyFile(given, MANIFEST)))));
}

/** Applies edits to what `prepare` makes of the work, as one step. */
async function apply(edits: Edit[], prepare = (base: Work) => base): Promise<void> {
  const before = work.value;
  const base = prepare(before);
  const { changed, warnings } = await ask("edit", base, edits);
  if (work.value.id !== before.id) return;
  if (work.value.files !== before.files) return apply(edits, prepare);
  const paths = Object.keys(changed);
  const shown = paths.includes(base.shown) ? base.shown : (paths[0] ?? base.shown);
  change({ ...prepare(work.value), files: { ...base.files, ...changed }, shown });
  const created = paths.filter((path) => !(path in base.files)).map((path) => `${labelOf(path)} is a new file.`);
  const text = unique([...created, ...warnings]).join(" ");
  if (text) notice.value = { text };
}

export function edit(wanted: Edit): void {
  inTurn(() => apply([wanted]));
}

/** Turns the shown mod on, with its choices, in the open server or else in the `modoverrides.lua` that is given. */
export function adopt({ folder, choices }: LoneMod, given?: Given[]): void {
  inTurn(async () => {
    const { files, shown, shard } = work.value;
    const manifest = files[shown] ?? encode("");
    const added = installedAs(folder, manifest);
    if (given) added[homeOf(OVERRIDES)] = await onlyFile(given, OVERRIDES);
    const cluster = given ? LOOSE.shard : work.value.cluster;
    const target = { id: folder, paths: [shard || cluster] };
    const edits: Edit[] = [
      { kind: "enable", ...target },
      { kind: "choose", ...target, manifest: shown, choices },
    ];
    await apply(edits, (base) => ({ ...withAdded(base, added), cluster, openMod: folder }));
  });
}
