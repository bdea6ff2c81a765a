/** What applies to all the work: opening, undoing and saving it, and how it is read. */

import { open, startEmpty } from "../actions.js";
import { breakdown } from "../client.js";
import { downloadAll } from "../output.js";
import { changes, future, notice, past, redo, select, undo, work } from "../state.js";
import { counted } from "../text.js";
import { editor } from "./editor.js";
import { Menu, Picker } from "./widgets.js";

const LOCALES = Object.entries({
  "": "Language",
  en: "English",
  zh: "简体中文",
  zht: "繁體中文",
  zhr: "简体中文 (WeGame)",
  de: "Deutsch",
  es: "Español",
  mex: "Español (México)",
  fr: "Français",
  it: "Italiano",
  ko: "한국어",
  pl: "Polski",
  pt: "Português",
  ru: "Русский",
  tr: "Türkçe",
});
const ENCODINGS = ["utf-8", "gbk", "big5", "euc-kr", "shift_jis", "windows-1251", "windows-1252"].map(
  (name) => [name, name.toUpperCase()] as const,
);

export function Header() {
  const { locale, encoding } = work.value;
  const count = Object.keys(changes.value).length;
  return (
    <header>
      <h1>
        dstlua <span>playground</span>
      </h1>
      <p>Drop a cluster's folder, a mod or one of the game's Lua files here. Nothing leaves your browser.</p>
      <div class="actions">
        <Picker takes="files" onPick={open}>
          Open files…
        </Picker>
        <Picker takes="folder" onPick={open}>
          Open a folder…
        </Picker>
        <button
          onClick={() => {
            startEmpty();
            editor.focus();
          }}
        >
          Paste text
        </button>
      </div>
      <div class="actions">
        <Menu label="Locale" value={locale} items={LOCALES} onChange={(locale) => select({ locale })} />
        <Menu label="Encoding" value={encoding} items={ENCODINGS} onChange={(encoding) => select({ encoding })} />
      </div>
      <div class="actions last">
        <button disabled={past.value.length === 0} onClick={undo}>
          Undo
        </button>
        <button disabled={future.value.length === 0} onClick={redo}>
          Redo
        </button>
        <button class="primary" disabled={count === 0} onClick={() => downloadAll(changes.value)}>
          {count === 0 ? "No file changed" : `Download ${counted(count, "changed file")}`}
        </button>
      </div>
    </header>
  );
}

export function Notice() {
  const shown = notice.value;
  return (
    <div id="notice" role="alert">
      {breakdown.value ? (
        <p class="error">
          This page could not start dstlua, so nothing has been checked. Your files are not at fault: {breakdown}
          <button onClick={() => location.reload()}>Reload</button>
        </p>
      ) : (
        shown && (
          <p class={shown.isError ? "error" : ""}>
            {shown.text}
            <button onClick={() => (notice.value = undefined)}>Close</button>
          </p>
        )
      )}
    </div>
  );
}
