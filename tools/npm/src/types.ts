/** Text is passed on as UTF-8. Bytes are passed as they are, and may be bytecode. */
export type Source = string | Uint8Array | ArrayBuffer;

/** An edit gives text for text, and bytes for bytes. */
export type Edited<Given extends Source> = Given extends string ? string : Uint8Array;

export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [name: string]: Json;
}

/** A Workshop id, with or without `workshop-`, or the name of a mod's folder. */
export type ModId = string | number;

export type Profile = "modinfo" | "data" | "calls" | "lua";

/** `usage` is a bad argument, and `crash` means that the module ran out of memory or stack. */
export type ErrorKind = "syntax" | "runtime" | "limit" | "bytecode" | "refused" | "usage" | "crash";

/** Each limit is a whole number, or `Infinity`. */
export interface Limits {
  /** Bytes of source or bytecode. The default is 8 MiB. */
  maxSource?: number | undefined;
  /** Steps of about one instruction. The default is 100,000,000. */
  maxSteps?: number | undefined;
  /** Bytes of the Lua heap, and of the tree while compiling. The default is 128 MiB. */
  maxMemory?: number | undefined;
  /** Bytes of JSON and printed text. The default is 64 MiB. */
  maxOutput?: number | undefined;
}

/** Every function takes every option, so that one object can serve them all. */
export interface Options extends Limits {
  /** The game's language. The default is `en`. */
  locale?: string | undefined;
  /** The name of the mod's folder, such as `workshop-378160973`. The default is `mod`. */
  folderName?: string | undefined;
  /** Chooses the profile. Without it, a text that contains `api_version` is a manifest, any other is Lua 5.2. */
  fileName?: string | undefined;
  /** Overrides the profile that the name or the text suggests. */
  as?: Profile | undefined;
  /** More globals for the script to start with. */
  set?: JsonObject | undefined;
  /** For `compile`: leaves out line numbers and the names of variables. */
  strip?: boolean | undefined;
  /** For `check` and `mods.list`: the manifests of the installed mods, by the names of their folders. */
  mods?: Record<string, Source> | undefined;
  /** Is given each warning, before the function returns. */
  onWarning?: ((message: string) => void) | undefined;
  /** Is given all that the script printed, if anything, before `run` returns or throws. */
  onPrint?: ((text: string) => void) | undefined;
}

/** The first byte, and the byte after the last. */
export type ByteRange = [start: number, end: number];

export interface SyntaxNode {
  kind: string;
  range: ByteRange;
  children: (SyntaxNode | SyntaxToken)[];
}

export interface SyntaxToken {
  kind: string;
  range: ByteRange;
  text: string;
}

export interface SyntaxTree {
  /** The texts of the tokens, joined and written in this encoding, are the source. */
  encoding: "utf-8" | "latin1";
  root: SyntaxNode;
  errors: { message: string; line: number; column: number; range: ByteRange }[];
}
