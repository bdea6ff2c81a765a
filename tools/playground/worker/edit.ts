/** Carries out what was asked for in a form. */

import { type Choices, DstluaError, type JsonObject, Server } from "dstlua";
import { type Files, installOf, labelOf } from "../layout.js";
import type { Work } from "../state.js";
import { attempt, formLocale, optionsOf } from "./common.js";

/** `paths` are clusters, shards, or the `modoverrides.lua` of shards. */
export type Edit = { paths: string[] } & (
  | { kind: "enable" | "disable" | "remove"; id: string }
  | { kind: "set"; id: string; values: JsonObject }
  | { kind: "choose"; id: string; manifest: string; choices: Choices }
  | { kind: "world"; values: JsonObject }
);

function perform({ mods, world, files }: Server, edit: Edit, locale: string) {
  switch (edit.kind) {
    case "world":
      return world.set(edit.values);
    case "set":
      return mods.set(edit.id, edit.values);
    case "choose":
      if (Object.keys(edit.choices).length === 0) return {};
      return mods.choose({ folder_name: edit.id, locale }, edit.choices, {
        mods: { [edit.id]: files[edit.manifest] ?? "" },
      });
    default:
      return mods[edit.kind](edit.id);
  }
}

/** If any is refused, none is made. */
export function edit(work: Work, edits: Edit[]): { changed: Files; warnings: string[] } {
  const { place, hasSetup } = installOf(work.files, work.cluster);
  const [changed, warnings]: [Files, string[]] = [{}, []];
  const options = { ...optionsOf(work), onWarning: (message: string) => warnings.push(labelOf(message)) };
  for (const edit of edits) {
    // A form is saved with the very manifest that it was built from, whatever else is installed.
    const install = edit.kind === "world" || (hasSetup && edit.kind !== "choose") ? place : {};
    for (const path of edit.paths) {
      const result = attempt(() =>
        perform(new Server({ ...work.files, ...changed }, { ...install, path }, options), edit, formLocale(work)),
      );
      if (result instanceof DstluaError) throw new Error(`${labelOf(result.path ?? path)}: ${result.message}`);
      Object.assign(changed, result);
    }
  }
  return { changed, warnings };
}
