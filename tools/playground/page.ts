/** Connects the page's inputs to the worker, and its answers to the panels. */

import type { Info } from "dstlua";
import { ask } from "./client.js";
import { appendInBatches, button, create, find } from "./dom.js";
import * as editor from "./editor.js";
import sample from "./sample.lua";
import { forgetChoices, showSettings, values } from "./settings.js";
import { showTree } from "./tree.js";
import type { Analysis, Manifest, Problem } from "./worker.js";

const TYPING_PAUSE = 200;

const locale = find("locale", HTMLSelectElement);
const folder = find("folder", HTMLInputElement);
const file = find("file", HTMLInputElement);
const panel = (id: string): HTMLElement => find(id, HTMLElement);

let info: Info | undefined;
let typing: number | undefined;

function manifest(): Manifest {
  return { source: editor.text(), locale: locale.value, folderName: folder.value.trim() || "mod" };
}

function update(): void {
  panel("status").textContent = "Running…";
  ask("analyse", manifest(), (answer) => {
    showAnalysis("value" in answer ? answer.value : { problems: [answer.problem], info: undefined, json: "" });
  });
  updateView();
}

function updateAfterTyping(): void {
  clearTimeout(typing);
  typing = setTimeout(update, TYPING_PAUSE);
}

function showAnalysis(analysis: Analysis): void {
  info = analysis.info;
  panel("json").textContent = analysis.json;
  showProblems(analysis.problems);
  updateSettings();
}

function showProblems(problems: Problem[]): void {
  const counts = ["error", "warning"].flatMap((severity) => {
    const count = problems.filter((problem) => problem.severity === severity).length;
    return count === 0 ? [] : `${String(count)} ${severity}${count === 1 ? "" : "s"}`;
  });
  panel("status").textContent = counts.join(", ") || "None found";
  panel("problems").replaceChildren();
  appendInBatches(panel("problems"), problems, ({ severity, message, line }) => {
    const item = create("li", severity, create("b", "", severity), " ", message, " ");
    if (line !== null) item.append(button("link", editor.markLine.bind(null, line), `line ${String(line)}`));
    return item;
  });
}

function updateSettings(): void {
  showSettings(panel("settings"), info, updateEntry);
  updateEntry();
}

function updateEntry(): void {
  ask("entry", { folderName: manifest().folderName, values: info ? values(info) : {} }, (answer) => {
    const text = "value" in answer ? answer.value : answer.problem.message;
    panel("entry").textContent = info?.loads ? text : "";
  });
}

/** The tree and the listing are large, so only the one in view is asked for. */
function updateView(): void {
  for (const choice of panel("views").querySelectorAll("input")) panel(choice.value).hidden = !choice.checked;
  if (!panel("tree").hidden) {
    ask("tree", manifest(), (answer) => {
      if ("value" in answer) showTree(panel("tree"), answer.value.root);
      else panel("tree").textContent = answer.problem.message;
    });
  } else if (!panel("bytecode").hidden) {
    ask("listing", manifest(), (answer) => {
      panel("bytecode").textContent = "value" in answer ? answer.value : answer.problem.message;
    });
  }
}

function load(source: string): void {
  editor.setText(source);
  forgetChoices();
  update();
}

function open(chosen: File | undefined): void {
  chosen?.text().then(load, (error: unknown) => {
    showProblems([{ severity: "error", message: `cannot read ${chosen.name}: ${String(error)}`, line: null }]);
  });
}

editor.onInput(updateAfterTyping);
folder.addEventListener("input", updateAfterTyping);
locale.addEventListener("change", update);
panel("views").addEventListener("change", updateView);
panel("reset").addEventListener("click", () => {
  forgetChoices();
  updateSettings();
});
panel("open").addEventListener("click", () => {
  file.click();
});
file.addEventListener("change", () => {
  open(file.files?.[0]);
  file.value = "";
});
addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});
addEventListener("drop", (event) => {
  if (event.dataTransfer?.files.length) event.preventDefault();
  open(event.dataTransfer?.files[0]);
});

load(sample);
