/** The entry for Node. `import` and `require` both load this one CommonJS file, so they share an instance. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { start } from "./instance.js";

export * from "./api.js";

start(new WebAssembly.Module(readFileSync(join(__dirname, "dstlua.wasm"))));

/** Does nothing in Node. It is here so that the same code also runs in a browser. */
export const init: (location?: string | URL) => Promise<void> = () => Promise.resolve();
