/** The package's functions, the same in Node and in a browser. */

import type { Info } from "../generated/info.js";
import type { ListedMod } from "../generated/mod-list.js";
import type { Diagnostic } from "../generated/problems.js";
import type { Operation } from "../generated/request.js";
import type { WorldOptions } from "../generated/world-options.js";
import { toModIds, toPatch, toValues } from "./arguments.js";
import { decoder } from "./instance.js";
import { Attachments, type Question, type Response, perform } from "./request.js";
import type { Choices, Edited, Json, JsonObject, ModId, ModIds, Options, Source, SyntaxTree } from "./types.js";

export type * from "../generated/info.js";
export type { EffectiveOption, ListedMod, ValueSource } from "../generated/mod-list.js";
export type { Profile } from "../generated/options.js";
export type { Diagnostic } from "../generated/problems.js";
export type { Snapshot } from "../generated/saves.js";
export type * from "../generated/world-options.js";
export type { ChangedSetting, ShardWorld } from "../generated/worlds.js";
export { DstluaError } from "./error.js";
export { Server } from "./server.js";
export type * from "./types.js";

function ask(request: Question, source: Source, options: Options): Response {
  const attached = new Attachments();
  return perform({ ...request, source: attached.add("the source", source) }, attached, options);
}

const bytesOf = ({ attachments: [bytes] }: Response): Uint8Array => bytes ?? new Uint8Array();

/** Runs source, bytecode or a save in the sandbox. A manifest gives its globals, other files what they return. */
export function run(source: Source, options: Options = {}): Json {
  return ask({ operation: "run" }, source, options).result as Json;
}

/** Compiles to bytecode, which the other functions and the `dstlua` command load without parsing. */
export function compile(source: Source, options: Options = {}): Uint8Array {
  return bytesOf(ask({ operation: "compile" }, source, options));
}

/** The instructions of source or bytecode, as text. */
export function listing(source: Source, options: Options = {}): string {
  return ask({ operation: "listing" }, source, options).result as string;
}

/** The lossless syntax tree, also of a broken file. */
export function tree(source: Source, options: Options = {}): SyntaxTree {
  return ask({ operation: "tree" }, source, options).result as SyntaxTree;
}

/** A manifest as the game understands it. One that fails still has an answer, with `loads` false. */
export function info(source: Source, options: Options = {}): Info {
  return ask({ operation: "info" }, source, options).result as Info;
}

/** The problems of a manifest, or of the server file that `fileName` names. */
export function check(source: Source, options: Options = {}): Diagnostic[] {
  return ask({ operation: "check" }, source, options).result as Diagnostic[];
}

/** The game's world settings and presets, without labels. `Server` can read an install's own. */
export function worldOptions(): WorldOptions {
  return perform({ operation: "worldOptions" }, new Attachments(), {}).result as WorldOptions;
}

function edit<Given extends Source>(request: Question, source: Given, options: Options): Edited<Given> {
  const edited = bytesOf(ask(request, source, options));
  return (typeof source === "string" ? decoder.decode(edited) : edited) as Edited<Given>;
}

/** Applies a JSON merge patch (RFC 7386) to a file that returns a table, keeping its comments and layout. */
export function patch<Given extends Source>(
  source: Given,
  changes: JsonObject | Json[],
  options: Options = {},
): Edited<Given> {
  return edit({ operation: "patch", values: toPatch(changes) }, source, options);
}

function editOfMods(operation: Operation) {
  return <Given extends Source>(source: Given, ids: ModIds, options: Options = {}) =>
    edit({ operation, ids: toModIds(ids) }, source, options);
}

/** Reads and edits `modoverrides.lua`, keeping its comments and layout. An empty source has no mods. */
export const mods = {
  /** The file's mods. The option `mods` adds their names, their load order and every option's value. */
  list(source: Source, options: Options = {}): ListedMod[] {
    return ask({ operation: "listMods" }, source, options).result as ListedMod[];
  },
  /** Turns mods on, adding those that are not listed. */
  enable: editOfMods("enableMods"),
  /** Turns mods off, keeping their options. */
  disable: editOfMods("disableMods"),
  /** Removes mods and their options. */
  remove: editOfMods("removeMods"),
  /** Sets options of a mod. `null` restores a default. */
  set<Given extends Source>(source: Given, id: ModId, values: JsonObject, options: Options = {}): Edited<Given> {
    return edit({ operation: "setModOptions", ids: toModIds(id), values: toValues(values) }, source, options);
  },
  /** Saves a form: as `set`, with the manifest's own names and values, also those that JSON cannot carry. */
  choose<Given extends Source>(source: Given, id: ModId, manifest: Source, choices: Choices, options: Options = {}) {
    const request: Question = { operation: "chooseModOptions", ids: toModIds(id), manifest, values: toValues(choices) };
    return edit(request, source, options);
  },
};
