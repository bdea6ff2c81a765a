/** A text area over a copy of its text, which gives it its size and shows a mark without taking the focus. */

import type { ByteRange } from "dstlua";
import { create, find } from "./dom.js";

const source = find("source", HTMLTextAreaElement);
const backdrop = find("backdrop", HTMLPreElement);
const lines = find("lines", HTMLPreElement);

export function text(): string {
  return source.value;
}

export function setText(replacement: string): void {
  source.value = replacement;
  redraw();
}

export function onInput(listener: () => void): void {
  source.addEventListener("input", listener);
}

function redraw(): void {
  backdrop.textContent = `${source.value}\n`;
  lines.textContent = source.value
    .split("\n")
    .map((_, index) => index + 1)
    .join("\n");
}

onInput(redraw);

function mark(start: number, end: number): void {
  const marked = create("mark", "", source.value.slice(start, end));
  backdrop.replaceChildren(source.value.slice(0, start), marked, `${source.value.slice(end)}\n`);
  source.setSelectionRange(start, start);
  marked.scrollIntoView({ block: "nearest", inline: "nearest" });
}

export function markBytes([start, end]: ByteRange): void {
  const bytes = new TextEncoder().encode(source.value);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const indexOf = (offset: number): number => decoder.decode(bytes.subarray(0, offset)).length;
  mark(indexOf(start), indexOf(end));
}

export function markLine(line: number): void {
  const through = source.value.split("\n", line);
  const end = through.join("\n").length;
  mark(end - (through.at(-1)?.length ?? 0), end);
}
