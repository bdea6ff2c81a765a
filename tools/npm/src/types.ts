import type { ErrorKind as LibraryErrorKind } from "../generated/notes.js";
import type { CallOptions } from "../generated/options.js";
import type { Diagnostic } from "../generated/problems.js";
import type { ServerFiles } from "../generated/request.js";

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

export type ModIds = ModId | readonly ModId[];

/** `crash` means that the module ran out of memory or stack. */
export type ErrorKind = LibraryErrorKind | "crash";

type Optional<Members> = { [Name in keyof Members]?: Members[Name] | undefined };

/** Each limit is a whole number, or `Infinity`. */
export type Limits = Pick<Options, "maxSource" | "maxSteps" | "maxMemory" | "maxOutput">;

/** Every function takes every option, so that one object can serve them all. */
export interface Options extends Optional<CallOptions> {
  /** Installed manifests, by the names of their folders. A `Server` has them besides those of its install. */
  mods?: Record<string, Source> | undefined;
  /** Is given each warning, before the function returns. */
  onWarning?: ((message: string) => void) | undefined;
  /** Is given all that the script printed, if anything, before `run` returns or throws. */
  onPrint?: ((text: string) => void) | undefined;
}

/** From a row's position in `configuration_options` to that of its choice. `null` restores the default. */
export type Choices = Record<number, number | null>;

/** Where among a server's files its parts are. */
export type Place = Omit<ServerFiles, "files">;

/** What is known of a server, and the problems that kept anything from being known. */
export interface Answer<Row> {
  rows: Row[];
  problems: Diagnostic[];
}

/** The new contents of the files that an edit changed, by their paths. */
export type Changes = Record<string, Uint8Array>;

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
