/** The syntax tree. Choosing a part of it selects its source. */

import type { SyntaxNode, SyntaxToken } from "dstlua";
import { showBytes } from "./editor.js";
import { Batches, Fold } from "./widgets.js";

const MAX_EXCERPT = 64;

function excerpt(element: SyntaxNode | SyntaxToken, room: number): string {
  if ("text" in element) return element.text.slice(0, 4 * room).replace(/\s+/g, " ");
  let text = "";
  for (const child of element.children) {
    if (text.length >= room) break;
    text += excerpt(child, room - text.length);
  }
  return text;
}

function children(node: SyntaxNode, areOpen = false) {
  const show = (element: SyntaxNode | SyntaxToken) => {
    const title = (
      <>
        <span class="kind">{element.kind}</span> {excerpt(element, MAX_EXCERPT)}
      </>
    );
    const reveal = (): void => showBytes(element.range);
    if ("text" in element)
      return (
        <button class="token" onClick={reveal}>
          {title}
        </button>
      );
    return (
      <Fold title={title} isOpen={areOpen} onClick={reveal}>
        {() => children(element)}
      </Fold>
    );
  };
  return <Batches items={node.children.filter(({ kind }) => kind !== "Whitespace")} show={show} />;
}

export function Tree({ root }: { root: SyntaxNode }) {
  return (
    <div id="tree" class="body">
      {children(root, true)}
    </div>
  );
}
