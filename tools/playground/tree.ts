/** The syntax tree. A node's children are made when it is first opened. */

import type { SyntaxNode, SyntaxToken } from "dstlua";
import { appendInBatches, button, create } from "./dom.js";
import { markBytes } from "./editor.js";

const MAX_EXCERPT = 48;

export function showTree(parent: HTMLElement, root: SyntaxNode): void {
  parent.replaceChildren();
  appendChildren(parent, root);
  const block = parent.querySelector("details");
  if (block) block.open = true;
}

function appendChildren(parent: HTMLElement, node: SyntaxNode): void {
  const visible = node.children.filter((child) => child.kind !== "Whitespace");
  appendInBatches(parent, visible, showElement);
}

function excerpt(element: SyntaxNode | SyntaxToken, room: number): string {
  if ("text" in element) return element.text.slice(0, 4 * room).replace(/\s+/g, " ");
  let text = "";
  for (const child of element.children) {
    if (text.length >= room) break;
    text += excerpt(child, room - text.length);
  }
  return text;
}

function showElement(element: SyntaxNode | SyntaxToken): HTMLElement {
  const caption = [create("span", "kind", element.kind), " ", excerpt(element, MAX_EXCERPT)];
  const mark = (): void => {
    markBytes(element.range);
  };
  if ("text" in element) return button("token", mark, ...caption);
  const summary = create("summary", "", ...caption);
  const details = create("details", "", summary);
  const fill = (): void => {
    appendChildren(details, element);
  };
  summary.addEventListener("click", mark);
  details.addEventListener("toggle", fill, { once: true });
  return details;
}
