/** Hands files back to the user. */

import { zipSync } from "fflate";
import { type Files, labelOf, nameOf } from "./layout.js";
import { markSaved, notice } from "./state.js";
import { type Bytes, messageOf } from "./text.js";

export function download(name: string, bytes: Bytes): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // Some browsers start to read only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  markSaved(bytes);
}

/** Several files go in a zip, under the paths that they came from. */
export function downloadAll(files: Files): void {
  const entries = Object.entries(files);
  const [path, bytes] = entries[0] ?? [];
  if (entries.length === 1 && path && bytes) download(nameOf(path), bytes);
  else download("changes.zip", zipSync(Object.fromEntries(entries.map(([path, bytes]) => [labelOf(path), bytes]))));
  Object.values(files).forEach(markSaved);
}

export async function copy(bytes: Bytes): Promise<void> {
  try {
    await navigator.clipboard.writeText(new TextDecoder().decode(bytes));
    markSaved(bytes);
    notice.value = { text: "Copied." };
  } catch (error) {
    notice.value = { text: `The browser refused to copy (${messageOf(error)}). Use Download.`, isError: true };
  }
}
