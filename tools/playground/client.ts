/** The page's side of the worker. */

import type { Answer, Services } from "./worker.js";

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });

interface Request {
  argument: unknown;
  receive: (answer: never) => void;
}

/** At most one for each service, so that typing during a slow run builds no backlog. */
const waiting = new Map<keyof Services, Request>();
let running: [keyof Services, Request] | undefined;

/** `receive` is not called if a newer request for the same service comes first. */
export function ask<Name extends keyof Services>(
  name: Name,
  argument: Parameters<Services[Name]>[0],
  receive: (answer: Answer<ReturnType<Services[Name]>>) => void,
): void {
  waiting.set(name, { argument, receive });
  if (!running) sendNext();
}

function sendNext(): void {
  [running] = waiting;
  if (!running) return;
  const [name, { argument }] = running;
  waiting.delete(name);
  worker.postMessage([name, argument]);
}

worker.addEventListener("message", ({ data }: MessageEvent<unknown>) => {
  const current = running && !waiting.has(running[0]) ? running[1] : undefined;
  sendNext();
  current?.receive(data as never);
});
