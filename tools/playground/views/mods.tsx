/** The mods of a server. */

import type { Json } from "dstlua";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { addManifest, addMods, edit } from "../actions.js";
import { MANIFEST, SETUP } from "../layout.js";
import { select, work } from "../state.js";
import { counted, modIdIn } from "../text.js";
import type { Field } from "../worker/fields.js";
import type { Mods, ServerMod } from "../worker/mods.js";
import { About, ModFields, Unset, useExpected } from "./field.js";
import { Batches, Picker } from "./widgets.js";

const scope = (): string[] => [work.value.shard || work.value.cluster];

/** As on the command line, text that is not JSON is a string. */
function valueOf(typed: string): Json {
  try {
    return JSON.parse(typed) as Json;
  } catch {
    return typed;
  }
}

/** Without a manifest, all that is known of an option is its name and its value. */
function Value({ mod, name, value }: { mod: ServerMod; name: string; value: Json }) {
  const id = useId();
  const text = JSON.stringify(value);
  const input = useRef<HTMLInputElement>(null);
  // Only a new value overwrites the field, so that the answer to an earlier edit does not interrupt typing.
  useLayoutEffect(() => {
    if (input.current) input.current.value = text;
  }, [text]);
  const set = (value: Json): void => edit({ kind: "set", id: mod.folder, paths: mod.paths, values: { [name]: value } });
  // A table or a damaged name would not come back from JSON as it was.
  const isExact = typeof value !== "object" && !`${name}${text}`.includes("\ufffd");
  return (
    <div class="field">
      <label for={id}>{name || '""'}</label>
      <input
        id={id}
        ref={input}
        readOnly={!isExact}
        spellcheck={false}

        onChange={(event) => set(valueOf(event.currentTarget.value))}
      />
      {isExact && <Unset label={name} onClick={() => set(null)} />}
    </div>
  );
}

function Settings({ mod, form }: { mod: ServerMod; form: Mods["form"] }) {
  const { folder: id, paths, workshopId } = mod;
  const choose = ({ position }: Field, choice: number | null): void => {
    if (form) edit({ kind: "choose", id, paths, manifest: form.manifest, choices: { [position]: choice } });
  };
  const show = ([name, value]: [string, Json]) => <Value key={name} mod={mod} name={name} value={value} />;
  return (
    <div class="settings">
      {form ? <About {...form} /> : <p class="help">With its {MANIFEST} or its zip, this mod gets its real form.</p>}
      {form ? <ModFields form={form} onChoose={choose} /> : <Batches items={Object.entries(mod.values)} show={show} />}
      <div class="actions">
        {!form && (
          <Picker takes="file" onPick={(given) => addManifest(id, given)}>
            Add its {MANIFEST}…
          </Picker>
        )}
        <button onClick={() => edit({ kind: "remove", id, paths: scope() })}>Remove this mod</button>
        {workshopId && (
          <a
            href={`https://steamcommunity.com/sharedfiles/filedetails/?id=${workshopId}`}
            target="_blank"
            rel="noreferrer"
          >
            Workshop page
          </a>
        )}
      </div>
    </div>
  );
}

function Mod({ mod, mods }: { mod: ServerMod; mods: Mods }) {
  const { folder, name, values, note } = mod;
  const [isEnabled, expect] = useExpected(mod, mod.isEnabled);
  const toggle = (): void => {
    expect(!isEnabled);
    edit(
      isEnabled ? { kind: "disable", id: folder, paths: mod.paths } : { kind: "enable", id: folder, paths: scope() },
    );
  };
  const isOpen = mods.open === folder;
  const count = Object.keys(values).length;
  return (
    <li class="mod">
      <input type="checkbox" aria-label={`Enable ${name || folder}`} checked={isEnabled} onChange={toggle} />
      <button class="title" aria-expanded={isOpen} onClick={() => select({ openMod: isOpen ? "" : folder })}>
        <b>{name || folder}</b>
        <span class="help">
          {[name && folder, count > 0 && `${counted(count, "option")} set`, note].filter(Boolean).join(" · ")}
        </span>
      </button>
      {isOpen && <Settings mod={mod} form={mods.form} />}
    </li>
  );
}

function Adder({ others, hasSetup }: Mods) {
  const [typed, setTyped] = useState("");
  const add = (event: Event): void => {
    event.preventDefault();
    edit({ kind: "enable", id: modIdIn(typed), paths: scope() });
    setTyped("");
  };
  return (
    <>
      <form class="actions" onSubmit={add}>
        <input
          aria-label="Mod to add"
          placeholder="Workshop id or link"
          list="installed"
          required
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <datalist id="installed">
          {others.map(({ folder, name }) => (
            <option key={folder} value={folder}>
              {name}
            </option>
          ))}
        </datalist>
        <button>Add a mod</button>
      </form>
      {!hasSetup && <p class="help">A server downloads only the mods that its {SETUP} names.</p>}
    </>
  );
}

export function ModList({ mods }: { mods: Mods }) {
  const empty = mods.hasFailed ? "The list of mods cannot be read. See Problems." : "No mod is listed.";
  return (
    <>
      <div class="body">
        {mods.listed.some(({ name }) => !name) && (
          <p class="aside actions">
            <span>Names and forms come from the mods themselves, in the server's mods or ugc_mods.</span>
            <Picker takes="folder" onPick={addMods}>
              Add that folder…
            </Picker>
          </p>
        )}
        <ul>
          <Batches items={mods.listed} show={(mod) => <Mod key={mod.folder} mod={mod} mods={mods} />} />
        </ul>
        {mods.listed.length === 0 && <p class="empty">{empty}</p>}
      </div>
      <footer>
        <Adder {...mods} />
      </footer>
    </>
  );
}
