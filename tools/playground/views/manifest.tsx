/** The form of a mod by itself, and the ways to get its choices onto a server. */

import { adopt } from "../actions.js";
import { noteTyping } from "../answers.js";
import { OVERRIDES } from "../layout.js";
import { change, select, work } from "../state.js";
import { decode } from "../text.js";
import type { Field } from "../worker/fields.js";
import type { LoneMod } from "../worker/manifest.js";
import { Code, LUA } from "./code.js";
import { About, ModFields } from "./field.js";
import { Export, Picker } from "./widgets.js";

/** A default is not written out, so that it follows the mod's updates. */
function pick({ key, choices, defaultIndex }: Field, choice: number | null): void {
  const picks = Object.fromEntries(Object.entries(work.value.picks).filter(([other]) => other !== key));
  const isDefault = choice === null || choice === defaultIndex;
  if (!isDefault) picks[key] = { choice, data: choices[choice]?.data ?? null };
  change({ picks });
}

function IdInput({ folder }: { folder: string }) {
  const onInput = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    noteTyping();
    select({ modId: currentTarget.value });
  };
  return (
    <label class="id">
      Workshop id
      <input
        value={work.value.modId}
        placeholder={folder || "id, link or folder name"}
        spellcheck={false}
        onInput={onInput}
      />
    </label>
  );
}

function Entry({ mod, hasServer }: { mod: LoneMod; hasServer: boolean }) {
  if (!mod.entry) {
    return (
      <p class="help">{mod.refusal || "The server knows a mod by its id. Give it, and the entry appears here."}</p>
    );
  }
  const { text, isExact } = decode(mod.entry, work.peek().encoding);
  return (
    <>
      <Code label="Entry" text={text} extensions={LUA} />
      <p class="help">This text lists no other mod. To keep yours, add it to your own file.</p>
      <div class="actions">
        {hasServer ? (
          <button onClick={() => adopt(mod)}>Add to this server</button>
        ) : (
          <Picker takes="file" onPick={(given) => adopt(mod, given)}>
            Add to my {OVERRIDES}…
          </Picker>
        )}
        <Export name={OVERRIDES} bytes={mod.entry} isText={isExact} />
      </div>
    </>
  );
}

export function Manifest({ mod, hasServer }: { mod: LoneMod; hasServer: boolean }) {
  return (
    <>
      <div class="body">
        <h3>{mod.about.name}</h3>
        <About {...mod} />
        <ModFields form={mod} onChoose={pick} />
      </div>
      <footer id="entry" hidden={!mod.about.loads && !mod.folder}>
        <IdInput folder={mod.folder} />
        <Entry mod={mod} hasServer={hasServer} />
      </footer>
    </>
  );
}
