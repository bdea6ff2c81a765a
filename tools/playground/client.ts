/** The page's side of the worker. */

import { signal } from "@preact/signals";
import type { Reply, Services } from "./worker/main.js";

/** Why nothing can be run, which is no fault of the user's files. */
export const breakdown = signal("");

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
const waiting: ((reply: Reply) => void)[] = [];

worker.addEventListener("message", ({ data }: MessageEvent<Reply>) => {
  if ("breakdown" in data) breakdown.value = data.breakdown;
  else waiting.shift()?.(data);
});
worker.addEventListener("error", (event) => {
  breakdown.value = event.message || "worker.js did not load";
});

/** After a breakdown, no answer comes. */
export async function ask<Name extends keyof Services>(name: Name, ...given: Parameters<Services[Name]>) {
  worker.postMessage([name, given]);
  const reply = await new Promise<Reply>((resolve) => waiting.push(resolve));
  if ("value" in reply) return reply.value as ReturnType<Services[Name]>;
  throw new Error("refusal" in reply ? reply.refusal : reply.breakdown);
}
