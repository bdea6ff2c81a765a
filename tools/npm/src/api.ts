/** The package's functions, the same in Node and in a browser. */

import type { Call } from "../generated/binding.js";
import type { Info } from "../generated/info.js";
import type { ListedMod } from "../generated/mod-list.js";
import type { Diagnostic } from "../generated/problems.js";
import { OBJECT, TABLE, toJson, toModId } from "./arguments.js";
import { perform } from "./instance.js";
import type { Edited, Json, JsonObject, ModId, Options, Source, SyntaxTree } from "./types.js";

export type * from "../generated/info.js";
export type { EffectiveOption, ListedMod } from "../generated/mod-list.js";
export type { Diagnostic } from "../generated/problems.js";
export { DstluaError } from "./error.js";
export type * from "./types.js";

/** Runs source or bytecode in the sandbox. A manifest gives its globals, other files what they return. */
export function run(source: Source, options: Options = {}): Json {
  return JSON.parse(perform(source, options, (call, input) => call.run(input))) as Json;
}

/** Compiles to bytecode, which the other functions and the `dstlua` command load without parsing. */
export function compile(source: Source, options: Options = {}): Uint8Array {
  return perform(source, options, (call, input) => call.compile(input, options.strip ?? false));
}

/** The instructions of source or bytecode, as text. */
export function listing(source: Source, options: Options = {}): string {
  return perform(source, options, (call, input) => call.listing(input));
}

/** The lossless syntax tree, also of a broken file. */
export function tree(source: Source, options: Options = {}): SyntaxTree {
  return JSON.parse(perform(source, options, (call, input) => call.tree(input))) as SyntaxTree;
}

/** A manifest as the game understands it. One that fails still has an answer, with `loads` false. */
export function info(source: Source, options: Options = {}): Info {
  return JSON.parse(perform(source, options, (call, input) => call.info(input))) as Info;
}

/** The problems of a manifest, or of the server file that `fileName` names. */
export function check(source: Source, options: Options = {}): Diagnostic[] {
  return JSON.parse(perform(source, options, (call, input) => call.check(input))) as Diagnostic[];
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

function edit<Given extends Source>(
  source: Given,
  options: Options,
  operation: (call: Call, input: Uint8Array) => Uint8Array,
): Edited<Given> {
  const edited = perform(source, options, operation);
  return (typeof source === "string" ? decoder.decode(edited) : edited) as Edited<Given>;
}

/** Applies a JSON merge patch (RFC 7386) to a file that returns a table, keeping its comments and layout. */
export function patch<Given extends Source>(
  source: Given,
  changes: JsonObject | Json[],
  options: Options = {},
): Edited<Given> {
  return edit(source, options, (call, input) => call.patch(input, toJson("the patch", changes, TABLE)));
}

function editOfMods(action: "enable" | "disable" | "remove") {
  return <Given extends Source>(source: Given, ids: ModId | readonly ModId[], options: Options = {}) =>
    edit(source, options, (call, input) => call[action](input, [ids].flat().map(toModId)));
}

/** Reads and edits `modoverrides.lua`, keeping its comments and layout. An empty source has no mods. */
export const mods = {
  /** The file's mods. The option `mods` adds their names, their load order and every option's value. */
  list(source: Source, options: Options = {}): ListedMod[] {
    return JSON.parse(perform(source, options, (call, input) => call.list_mods(input))) as ListedMod[];
  },
  /** Turns mods on, adding those that are not listed. */
  enable: editOfMods("enable"),
  /** Turns mods off, keeping their options. */
  disable: editOfMods("disable"),
  /** Removes mods and their options. */
  remove: editOfMods("remove"),
  /** Sets options of a mod. `null` restores a default. */
  set<Given extends Source>(source: Given, id: ModId, values: JsonObject, options: Options = {}): Edited<Given> {
    return edit(source, options, (call, input) =>
      call.configure(input, toModId(id), toJson("the values", values, OBJECT)),
    );
  },
};
