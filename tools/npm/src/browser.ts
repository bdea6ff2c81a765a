/** The entry for browsers, workers and bundlers. */

import { start } from "./instance.js";

export * from "./api.js";

let loading: Promise<void> | undefined;

/** Loads the WebAssembly module, by default from beside this file. Once that has worked it does nothing. */
export function init(location: string | URL = new URL("./dstlua.wasm", import.meta.url)): Promise<void> {
  loading ??= load(location).catch((cause: unknown) => {
    loading = undefined;
    throw new Error(`dstlua cannot load ${String(location)}: ${String(cause)}`, { cause });
  });
  return loading;
}

async function load(location: string | URL): Promise<void> {
  const response = await fetch(location);
  if (!response.ok) throw new Error(`status ${String(response.status)}`);
  // Streaming would need the server to know the type of `.wasm`, and gains little at this size.
  start(await WebAssembly.compile(await response.arrayBuffer()));
}
