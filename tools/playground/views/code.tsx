/** CodeMirror, as the editor and the read-only views share it. It draws only the lines in view, so nothing is cut. */

import { defaultKeymap } from "@codemirror/commands";
import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "preact/hooks";

export const LUA = [StreamLanguage.define(lua), syntaxHighlighting(classHighlighter)];
/** It keeps its cursor, so that the keyboard can select, but calls up no keyboard on a phone. */
export const READ_ONLY = [EditorState.readOnly.of(true), EditorView.contentAttributes.of({ inputmode: "none" })];

export const basics = (label: string): Extension => [
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": label }),
  highlightSpecialChars(),
  search({ top: true }),
  keymap.of([...defaultKeymap, ...searchKeymap]),
];

interface CodeProps {
  label: string;
  text: string;
  /** Is read when the text or the label changes. */
  extensions?: Extension;
}

export function Code({ label, text, extensions = [] }: CodeProps) {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new EditorView({ doc: text, extensions: [basics(label), READ_ONLY, extensions] });
    parent.current?.append(view.dom);
    return () => view.destroy();
  }, [label, text]);
  return <div class="code" ref={parent} />;
}
