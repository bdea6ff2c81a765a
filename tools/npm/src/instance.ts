/** The one instance of the WebAssembly module, and how a call crosses into it. */

import { Call, __wbg_reset_state as replaceInstance, initSync } from "../generated/binding.js";
import { OBJECT, checkOptions, toBytes, toJson } from "./arguments.js";
import { DstluaError } from "./error.js";
import { Notes } from "./notes.js";
import type { ErrorKind, Json, Options, Source } from "./types.js";

let isStarted = false;
let isSpoiled = false;

export function start(module: WebAssembly.Module): void {
  initSync({ module });
  isStarted = true;
}

export function perform<Result>(
  source: Source,
  options: Options,
  operation: (call: Call, input: Uint8Array) => Result,
): Result {
  if (!isStarted) throw new DstluaError("usage", "the module is not loaded yet; call `await init()` first");
  checkOptions(options);
  const notes = new Notes();
  try {
    return withCall(notes, options, (call) => {
      configure(call, options);
      return operation(call, toBytes("the source", source, call.source_limit()));
    });
  } catch (thrown) {
    if (typeof thrown === "string") throw fromFailure(thrown, notes);
    if (thrown instanceof DstluaError) throw thrown;
    const message = `the WebAssembly module stopped (${String(thrown)}); it may have run out of memory or stack`;
    throw new DstluaError("crash", message, { cause: thrown });
  } finally {
    if (notes.printed) options.onPrint?.(notes.printed);
    for (const warning of notes.warnings) options.onWarning?.(warning);
  }
}

/** An instance that was stopped halfway cannot be trusted, so the next call replaces it. */
function withCall<Result>(notes: Notes, options: Options, use: (call: Call) => Result): Result {
  if (isSpoiled) replaceInstance();
  // Set beforehand, since after a stack overflow there may be no room to do anything.
  isSpoiled = true;
  const call = new Call(notes, options.fileName ?? "input", options.folderName, options.locale);
  const finish = (): void => {
    call.free();
    isSpoiled = false;
  };
  try {
    const result = use(call);
    finish();
    return result;
  } catch (thrown) {
    if (typeof thrown === "string" || thrown instanceof DstluaError) finish();
    throw thrown;
  }
}

function configure(call: Call, options: Options): void {
  call.limit(options.maxSource, options.maxSteps, options.maxMemory, options.maxOutput);
  if (options.as !== undefined) call.choose_profile(options.as);
  if (options.set) call.preset(toJson("the option set", options.set, OBJECT));
  if (options.mods) {
    call.expect_mods();
    for (const [folder, manifest] of Object.entries(options.mods)) {
      call.install(folder, toBytes(`the manifest of ${folder}`, manifest, call.source_limit()));
    }
  }
}

interface Failure {
  kind: ErrorKind;
  message: string;
  line?: number | null;
  column?: number | null;
}

function fromFailure(json: string, notes: Notes): DstluaError {
  const { kind, message, ...place } = JSON.parse(json) as Failure;
  const partial = notes.partial === undefined ? {} : { partial: JSON.parse(notes.partial) as Json };
  // The library names a limit by its command-line flag.
  const toOption = (_: string, initial: string): string => `(max${initial.toUpperCase()}`;
  const text = kind === "limit" ? message.replace(/\(--max-(\w)/, toOption) : message;
  return new DstluaError(kind, text, { ...place, ...partial });
}
