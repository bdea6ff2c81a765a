/** The one instance of the WebAssembly module, and what `tools/wasm/host.rs` asks of its host. */

import { DstluaError } from "./error.js";
import type { Source } from "./types.js";

interface Exports {
  memory: WebAssembly.Memory;
  serve: (request: number) => void;
}

/** The parts of a response, as the module gives them. */
export interface Parts {
  notes: string;
  json?: string;
  attachments: Uint8Array[];
}

const encoder = new TextEncoder();
export const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const ABSENT = -1;
/** The memory of an instance never shrinks, so one that has grown past this is not kept. */
const MAX_IDLE_MEMORY = 64 * 2 ** 20;

let compiled: WebAssembly.Module | undefined;
let idle: Exports | undefined;
let running: { memory: WebAssembly.Memory; handles: Source[]; parts: Parts } | undefined;

function call(): NonNullable<typeof running> {
  if (!running) throw new Error("the module called its host outside a call");
  return running;
}

/** Text is encoded only if the module asks for it. */
function bytesOf(handle: number): Uint8Array {
  const { handles } = call();
  const source = handles[handle] ?? "";
  if (ArrayBuffer.isView(source)) return source;
  return (handles[handle] = typeof source === "string" ? encoder.encode(source) : new Uint8Array(source));
}

/** WebAssembly's integers arrive signed. */
const view = (start: number, length: number): Uint8Array =>
  new Uint8Array(call().memory.buffer, start >>> 0, length >>> 0);

const host = {
  size: (handle: number) => bytesOf(handle).length,
  read(handle: number, offset: number, into: number, length: number) {
    view(into, length).set(bytesOf(handle).subarray(offset, offset + length));
    return 0;
  },
  open: () => ABSENT,
  list: () => ABSENT,
  contains: () => 0,
  is_same: () => 0,
  give(part: number, start: number, length: number) {
    const { parts } = call();
    if (part === 2) parts.attachments.push(view(start, length).slice());
    else parts[part === 0 ? "notes" : "json"] = decoder.decode(view(start, length));
  },
  now: () => Date.now() / 1000,
  processor_time: () => performance.now() / 1000,
  utc_offset: (time: number) => -60 * new Date(time * 1000).getTimezoneOffset(),
};

export function start(module: WebAssembly.Module): void {
  compiled = module;
}

/** Answers the JSON of a request, which refers to `attachments` by their positions. */
export function serve(request: string, attachments: readonly Source[]): Parts {
  if (!compiled) throw new DstluaError("usage", "the module is not loaded yet; call `await init()` first");
  const parts: Parts = { notes: "", attachments: [] };
  try {
    const instance = idle ?? (new WebAssembly.Instance(compiled, { host }).exports as unknown as Exports);
    // An instance that is stopped halfway cannot be trusted, so it is kept only once it has returned.
    idle = undefined;
    running = { memory: instance.memory, handles: [...attachments, request], parts };
    instance.serve(attachments.length);
    if (instance.memory.buffer.byteLength <= MAX_IDLE_MEMORY) idle = instance;
    return parts;
  } catch (cause) {
    const message = `the WebAssembly module stopped (${String(cause)}); it may have run out of memory or stack`;
    throw new DstluaError("crash", message, { cause });
  } finally {
    running = undefined;
  }
}
