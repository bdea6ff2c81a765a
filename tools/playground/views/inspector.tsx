/** The problems, and the other views of the shown file. */

import { unifiedMergeView } from "@codemirror/merge";
import { lineNumbers } from "@codemirror/view";
import { isCurrent, report, view } from "../answers.js";
import { breakdown } from "../client.js";
import { labelOf, nameOf, visiblePaths } from "../layout.js";
import { changes, work } from "../state.js";
import { counted, decode, encode } from "../text.js";
import type { Problem, View } from "../worker/report.js";
import { Code, LUA } from "./code.js";
import { showProblem, shownText } from "./editor.js";
import { Tree } from "./tree.js";
import { Batches, Export, Tabs } from "./widgets.js";

const VIEWS: View[] = ["Problems", "Changes", "JSON", "Tree", "Bytecode"];

function Status() {
  const problems = report.value?.problems;
  const counts = ["error", "warning"].flatMap((severity) => {
    const count = problems?.filter((problem) => problem.severity === severity).length;
    return count ? counted(count, severity) : [];
  });
  const found = problems ? counts.join(", ") || "No problems" : "Checking…";
  return (
    <span id="status" role="status" aria-busy={!isCurrent.value && !breakdown.value}>
      {breakdown.value ? "Not checked" : found}
    </span>
  );
}

function Problems() {
  const { problems = [] } = report.value ?? {};
  const visible = new Set(visiblePaths(work.peek().files));
  const show = (problem: Problem) => {
    const { severity, fatal, message, path, line } = problem;
    const place = `${labelOf(path)}${line === null ? "" : `, line ${String(line)}`}`;
    return (
      <li class={severity}>
        <b>{fatal ? "stops the server" : severity}</b> {message}{" "}
        {visible.has(path) ? (
          <button class="link" onClick={() => showProblem(problem)}>
            {place}
          </button>
        ) : (
          place
        )}
      </li>
    );
  };
  return (
    <ul id="problems" class="body">
      <Batches items={problems} show={show} />
    </ul>
  );
}

function Changes() {
  const { shown, originals, encoding } = work.value;
  if (!(shown in changes.value)) return <p class="empty">This file is as it was opened.</p>;
  const original = decode(originals[shown] ?? encode(""), encoding).text;
  const merge = unifiedMergeView({ original, mergeControls: false, collapseUnchanged: { margin: 2 } });
  return <Code label="Changes" text={shownText.value.text} extensions={[LUA, lineNumbers(), merge]} />;
}

function Detail() {
  if (report.value?.view !== view.value) return null;
  const { detail, shown } = report.value;
  if (typeof detail !== "string") return <Tree root={detail} key={shown} />;
  const name = `${nameOf(shown).replace(/\.lua$/, "")}.${view.value === "JSON" ? "json" : "txt"}`;
  return (
    <>
      <Code label={view.value} text={detail} />
      <footer>
        <Export name={name} bytes={encode(detail)} />
      </footer>
    </>
  );
}

export function Inspector() {
  const Body = view.value === "Problems" ? Problems : view.value === "Changes" ? Changes : Detail;
  return (
    <section id="inspector" class={Body === Problems ? "" : "tall"} aria-label="Problems and details">
      <div class="bar">
        <Tabs label="View" names={VIEWS} current={view.value} onChange={(name) => (view.value = name)} />
        <Status />
      </div>
      <Body />
    </section>
  );
}
