/** Keeps the work in the tab's history, so that it outlasts Reload and Back, and goes when the tab does. */

import { type Work, hasUnsaved, work } from "./state.js";

/** Browsers limit the size of a history entry, and how often it is written. */
const MAX_BYTES = 6 << 20;
const PAUSE = 500;
/** Raise it when `Work` changes, since a tab may outlive a version of the page. */
const VERSION = 1;

function store(): void {
  const { files, originals } = work.value;
  const size = [...new Set([files, originals].flatMap(Object.values<Uint8Array>))].reduce(
    (sum, it) => sum + it.length,
    0,
  );
  history.replaceState(size <= MAX_BYTES ? { version: VERSION, work: work.value } : null, "");
}

export function remember(): void {
  const stored = history.state as { version: number; work: Work } | null;
  if (stored?.version === VERSION) work.value = stored.work;
  let timer: number | undefined;
  work.subscribe(() => {
    clearTimeout(timer);
    timer = setTimeout(store, PAUSE);
  });
  addEventListener("beforeunload", (event) => {
    if (hasUnsaved()) event.preventDefault();
    store();
  });
}
