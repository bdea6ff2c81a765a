/** Starts the page. */

import { render } from "preact";
import { open } from "./actions.js";
import { follow } from "./answers.js";
import { dropped } from "./intake.js";
import { remember } from "./memory.js";
import { followWork } from "./views/editor.js";
import { Forms } from "./views/forms.js";
import { Header, Notice } from "./views/header.js";
import { Inspector } from "./views/inspector.js";
import { Source } from "./views/source.js";

/** This comes before the editor's own handler, which would insert a file's text. */
function onDrag(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type === "drop") open(dropped(event.dataTransfer));
}

for (const name of ["dragover", "dragleave", "drop"] as const) addEventListener(name, onDrag, { capture: true });
remember();
follow();
followWork();
document.body.replaceChildren();
render(
  <>
    <Header />
    <main>
      <Forms />
      <div class="column">
        <Source />
        <Inspector />
      </div>
    </main>
    <Notice />
  </>,
  document.body,
);
