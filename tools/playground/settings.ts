/** The options screen, as the game lays it out. */

import type { Info, JsonObject, OptionRow } from "dstlua";
import { appendInBatches, button, create } from "./dom.js";

/** The data chosen for each option, as JSON. It outlives a change of locale, which may reorder choices. */
const chosen = new Map<string, string>();

export function forgetChoices(): void {
  chosen.clear();
}

function shownRows(info: Info): OptionRow[] {
  return info.configuration_options.filter((row) => row.kind !== "hidden" && (!row.client || info.scope === "client"));
}

/** -1 where the default is none of the choices. */
function selectedIndex(row: OptionRow): number {
  const data = chosen.get(row.name);
  const index = data === undefined ? -1 : row.options.findIndex((choice) => JSON.stringify(choice.data) === data);
  return index >= 0 ? index : (row.default_index ?? -1);
}

export function values(info: Info): JsonObject {
  const options = shownRows(info).filter((row) => row.kind === "option");
  return Object.fromEntries(options.map((row) => [row.name, row.options[selectedIndex(row)]?.data ?? row.default]));
}

export function showSettings(parent: HTMLElement, info: Info | undefined, onChange: () => void): void {
  parent.replaceChildren();
  if (info?.name) {
    const credit = [info.version && `version ${info.version}`, info.author && `by ${info.author}`];
    parent.append(
      create("h3", "", info.name),
      create("p", "credit", credit.filter(Boolean).join(" · ")),
      create("p", "description", info.description.trim()),
    );
  }
  if (!info?.loads) {
    parent.append(create("p", "notice", "The game would not load this mod. See Problems."));
    return;
  }
  const rows = shownRows(info);
  if (rows.length === 0) parent.append(create("p", "notice", "This mod has no settings."));
  appendInBatches(parent, rows, (row) => (row.kind === "header" ? header(row) : option(row, onChange)));
}

function header(row: OptionRow): HTMLElement {
  const title = create("h4", "", row.label);
  title.title = row.hover ?? "";
  return title;
}

function option(row: OptionRow, onChange: () => void): HTMLElement {
  const select = create("select", "");
  select.ariaLabel = row.label;
  appendChoices(select, row);
  const hover = create("p", "hover");
  const step = (arrow: string, name: string, distance: number): HTMLButtonElement => {
    const move = (): void => {
      choose(select.selectedIndex + distance);
    };
    // The arrow keys do the same in the list, so these need no stop of their own.
    return Object.assign(button("step", move, arrow), { tabIndex: -1, ariaLabel: `${name} choice` });
  };
  const [previous, next] = [step("‹", "Previous", -1), step("›", "Next", 1)];
  const line = create("div", "option", create("span", "label", row.label), previous, select, next, hover);

  function refresh(index: number): void {
    select.selectedIndex = index;
    previous.disabled = index <= 0;
    next.disabled = index >= row.options.length - 1;
    line.classList.toggle("changed", index !== (row.default_index ?? -1));
    hover.textContent = [row.hover, row.options[index]?.hover].filter(Boolean).join(" ");
  }

  function choose(index: number): void {
    chosen.set(row.name, JSON.stringify(row.options[index]?.data));
    refresh(index);
    onChange();
  }

  select.addEventListener("change", () => {
    choose(select.selectedIndex);
  });
  refresh(selectedIndex(row));
  return line;
}

function appendChoices(select: HTMLSelectElement, row: OptionRow): void {
  for (const [index, { description }] of row.options.entries()) {
    select.append(create("option", "", index === row.default_index ? `${description} (default)` : description));
  }
}
