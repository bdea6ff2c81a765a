/** Times dstlua, fengari and wasmoon over every `modinfo.lua` under a folder, and watches dstlua's memory. */

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Engine, withDstlua, withFengari, withWasmoon } from "./engines.mjs";

const ROUNDS = 5;
const MEMORY_PASSES = 10;

const [folder = "."] = process.argv.slice(2);
const sources = readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith("modinfo.lua"))
  .map((path) => readFileSync(join(folder, path)));
if (sources.length === 0) throw new Error(`there is no modinfo.lua under ${folder}`);

/** Processor time, unlike the clock, leaves out what else the machine is doing. */
function pass(engine: Engine): { loaded: number; milliseconds: number } {
  const start = process.cpuUsage();
  const loaded = sources.filter((source) => engine(source)).length;
  const { user, system } = process.cpuUsage(start);
  return { loaded, milliseconds: (user + system) / 1000 };
}

const memory = Array.from({ length: MEMORY_PASSES }, () => {
  pass(withDstlua);
  globalThis.gc?.();
  const { heapUsed, external } = process.memoryUsage();
  return ((heapUsed + external) / 2 ** 20).toFixed(1);
});
console.log(`${String(sources.length)} manifests; MiB in use after each pass of dstlua: ${memory.join(" ")}`);

const engines = Object.entries({ dstlua: withDstlua, fengari: withFengari(), wasmoon: await withWasmoon() });
// The engines take turns, so that a busy spell slows them all.
const rounds = Array.from({ length: ROUNDS }, () => engines.map(([, engine]) => pass(engine)));
const [own = NaN, ...peers] = engines.map(([name], index) => {
  const passes = rounds.flatMap((round) => round[index] ?? []).sort((a, b) => a.milliseconds - b.milliseconds);
  const { loaded = 0, milliseconds = NaN } = passes[ROUNDS >> 1] ?? {};
  console.log(`${name.padEnd(8)} ${milliseconds.toFixed(0).padStart(6)} ms, ${String(loaded)} loaded`);
  return milliseconds;
});
console.log(`dstlua is ${(Math.min(...peers) / own).toFixed(1)} times as fast as the faster peer`);
