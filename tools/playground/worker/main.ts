/** Runs the library off the page's thread. Each request gets one reply, in order. */

import { init } from "dstlua";
import { messageOf } from "../text.js";
import { edit } from "./edit.js";
import { guess } from "./guess.js";
import { report } from "./report.js";

const services = { edit, guess, report };

export type Services = typeof services;
export type Reply = { value: unknown } | { refusal: string } | { breakdown: string };

function answer(name: keyof Services, given: unknown[]): Reply {
  try {
    return { value: (services[name] as (...given: unknown[]) => unknown)(...given) };
  } catch (error) {
    return { refusal: messageOf(error) };
  }
}

addEventListener("message", ({ data }: MessageEvent<Parameters<typeof answer>>) => {
  const replying = init().then(
    () => answer(...data),
    (error: unknown) => ({ breakdown: messageOf(error) }),
  );
  void replying.then((reply) => postMessage(reply));
});
