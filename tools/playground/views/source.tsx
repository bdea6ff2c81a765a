/** The panel around the editor. */

import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { isLone, rename } from "../actions.js";
import { GAME_FILES, labelOf, nameOf, unique, visiblePaths } from "../layout.js";
import { NO_CHOICES, changes, select, work } from "../state.js";
import { editor, shownBytes, shownText } from "./editor.js";
import { Export, Menu } from "./widgets.js";

function FileMenu() {
  const { files, originals, shown } = work.value;
  const paths = useMemo(() => visiblePaths(files), [originals, Object.keys(files).length]);
  if (isLone(work.value)) {
    const names = unique([...GAME_FILES, nameOf(shown)]).map((name) => [name, name] as const);
    return <Menu label="Read as" value={nameOf(shown)} items={names} onChange={rename} />;
  }
  const items = paths.map((path) => [path, `${labelOf(path)}${path in changes.value ? " (changed)" : ""}`] as const);
  return <Menu label="File" value={shown} items={items} onChange={(shown) => select({ shown, ...NO_CHOICES })} />;
}

export function Source() {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => parent.current?.append(editor.dom), []);
  const { shown } = work.value;
  const { text, isExact } = shownText.value;
  return (
    <section id="source" aria-label="The file">
      <div class="bar">
        <FileMenu />
        {shown && <Export name={nameOf(shown)} bytes={shownBytes.value} isText={isExact} />}
      </div>
      <p class="aside" hidden={isExact}>
        {text
          ? "This file is not UTF-8, so only the forms can change it safely. Choose its encoding above."
          : "This file is not plain text. See Problems and JSON."}
      </p>
      <div class="code" ref={parent} hidden={!shown} />
    </section>
  );
}
