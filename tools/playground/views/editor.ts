/** The editor. It follows the shown file, and hands each keystroke to the work. */

import { history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { diff } from "@codemirror/merge";
import { Annotation, EditorState, type Text } from "@codemirror/state";
import { EditorView, type ViewUpdate, drawSelection, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { computed, effect } from "@preact/signals";
import type { ByteRange } from "dstlua";
import { writeText } from "../actions.js";
import { isCurrent, report } from "../answers.js";
import { select, work } from "../state.js";
import { decode, encode } from "../text.js";
import type { Problem } from "../worker/report.js";
import { LUA, READ_ONLY, basics } from "./code.js";

const NOTHING = encode("");
const FROM_WORK = Annotation.define<true>();

export const editor = new EditorView();
export const shownBytes = computed(() => work.value.files[work.value.shown] ?? NOTHING);
const encoding = computed(() => work.value.encoding);
export const shownText = computed(() => decode(shownBytes.value, encoding.value));

function onUpdate({ docChanged, transactions, changes, startState, state }: ViewUpdate): void {
  if (!docChanged || transactions.some((it) => it.annotation(FROM_WORK))) return;
  let removed = 0;
  changes.iterChangedRanges((from, to) => (removed += to - from));
  const isPasted = transactions.some((it) => it.isUserEvent("input.paste"));
  writeText(state.sliceDoc(), { isWhole: removed === startState.doc.length, isPasted });
}

/** A file keeps its line ends. One that mixes them shows its carriage returns. */
const separatorOf = (text: string): string => (text.includes("\r\n") && !/(?<!\r)\n/.test(text) ? "\r\n" : "\n");

function load(text: string, isExact: boolean): void {
  const separator = separatorOf(text);
  const extensions = [
    [basics("Source"), LUA, lineNumbers(), lintGutter(), drawSelection(), history()],
    keymap.of([...historyKeymap, ...lintKeymap]),
    isExact ? placeholder("Paste a modinfo.lua, a modoverrides.lua or another of the game's files here.") : READ_ONLY,
    EditorState.lineSeparator.of(separator),
    EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r?\n/g, separator)),
    EditorView.updateListener.of(onUpdate),
  ];
  editor.setState(EditorState.create({ doc: text, extensions }));
  editor.scrollDOM.scrollTo(0, 0);
}

/** Changes only what differs, and brings it into view without moving the page. */
function patch(text: string): void {
  const next = editor.state.toText(text);
  const found = diff(editor.state.doc.toString(), next.toString(), { scanLimit: 500 });
  const changes = found.map(({ fromA, toA, fromB, toB }) => ({ from: fromA, to: toA, insert: next.slice(fromB, toB) }));
  editor.dispatch({ changes, annotations: FROM_WORK.of(true) });
  const { top } = editor.lineBlockAt(found[0]?.fromB ?? 0);
  editor.scrollDOM.scrollTop = top - editor.scrollDOM.clientHeight / 2;
}

/** From the problem's column, or else the line's first word, to the end of its line. */
function rangeOf(text: Text, { line, column }: Problem): { from: number; to: number } {
  const { from, to, text: content } = text.line(Math.min(line ?? 1, text.lines));
  const before =
    column === null
      ? content.search(/\S|$/)
      : Array.from(content)
          .slice(0, column - 1)
          .join("").length;
  return { from: from + before, to };
}

function reveal(from: number, to: number): void {
  editor.dispatch({ selection: { anchor: to, head: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
}

export function showProblem(problem: Problem): void {
  select({ shown: problem.path });
  const { from } = rangeOf(editor.state.doc, problem);
  reveal(from, from);
  editor.focus();
}

export function showBytes(range: ByteRange): void {
  const positionOf = (offset: number): number => {
    const before = new TextDecoder(shownText.value.isExact ? "utf-8" : encoding.value, { ignoreBOM: true });
    const { length } = editor.state.toText(before.decode(shownBytes.value.subarray(0, offset)));
    return Math.min(length, editor.state.doc.length);
  };
  reveal(positionOf(range[0]), positionOf(range[1]));
}

export function followWork(): void {
  const identity = computed(() => `${String(work.value.id)} ${work.value.shown} ${String(shownText.value.isExact)}`);
  let loaded = "";
  effect(() => {
    const { text, isExact } = shownText.value;
    if (loaded !== identity.value) load(text, isExact);
    else if (text !== editor.state.sliceDoc()) patch(text);
    loaded = identity.value;
  });
  effect(() => {
    if (!isCurrent.value || !report.value) return;
    const { problems, shown } = report.value;
    const mark = (it: Problem): Diagnostic => ({ ...it, ...rangeOf(editor.state.doc, it) });
    editor.dispatch(setDiagnostics(editor.state, problems.filter((it) => it.path === shown && it.line).map(mark)));
  });
}
