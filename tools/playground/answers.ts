/** Keeps the worker's report in step with the work. An answer to an older question is never shown. */

import { computed, signal } from "@preact/signals";
import { ask } from "./client.js";
import { work } from "./state.js";
import { messageOf } from "./text.js";
import type { Report, View } from "./worker/report.js";

const TYPING_PAUSE = 200;

export const view = signal<View>("Problems");
export const editsUnderWay = signal(0);

const question = computed(() => ({ work: work.value, view: view.value, isReady: editsUnderWay.value === 0 }));
const latest = signal<{ asked: typeof question.value; report: Report } | undefined>(undefined);

/** While the next is being made this is the last, unless other files have been opened since. */
export const report = computed(() => (latest.value?.asked.work.id === work.value.id ? latest.value.report : undefined));
export const isCurrent = computed(() => latest.value?.asked === question.value);

let isAsking = false;
let timer: number | undefined;
let typedAt = -Infinity;

/** One question at a time, so that typing during a slow run builds no backlog. */
async function catchUp(): Promise<void> {
  const asked = question.value;
  if (isAsking || !asked.isReady) return;
  isAsking = true;
  const answer = await ask("report", asked.work, asked.view).catch((error: unknown): Report => {
    const [{ shown }, message] = [asked.work, messageOf(error)];
    const problem = { path: shown, message, severity: "error", fatal: false, line: null, column: null } as const;
    return { shown, problems: [problem], view: asked.view, detail: message };
  });
  isAsking = false;
  if (asked === question.value) latest.value = { asked, report: answer };
  else schedule();
}

function schedule(): void {
  clearTimeout(timer);
  timer = setTimeout(() => void catchUp(), Math.max(0, typedAt + TYPING_PAUSE - performance.now()));
}

export function noteTyping(): void {
  typedAt = performance.now();
}

export function follow(): void {
  question.subscribe(schedule);
}
