/** The rows of a settings form. */

import { useId, useState } from "preact/hooks";
import { counted } from "../text.js";
import type { Field, ModForm } from "../worker/fields.js";
import { Batches } from "./widgets.js";

/** `null` takes the value out of the file. */
type OnChoose = (field: Field, choice: number | null) => void;

/** A value that the user has set shows at once, and gives way to the library's once `source` is made anew. */
export function useExpected<Value>(source: object, actual: Value): [Value, (value: Value) => void] {
  const [expected, setExpected] = useState<{ source: object; value: Value }>();
  return [expected?.source === source ? expected.value : actual, (value) => setExpected({ source, value })];
}

function Row({ field, onChoose }: { field: Field; onChoose: OnChoose }) {
  const { label, name, choices, defaultIndex, isDefault, isSet } = field;
  const id = useId();
  const [selected, expect] = useExpected(field, field.selected);
  const choose = (choice: number): void => {
    expect(choice);
    onChoose(field, choice);
  };
  const help = [field.hover, choices[selected]?.hover, field.note].filter(Boolean).join(" ");
  return (
    <div class={isDefault ? "field" : "field changed"}>
      <label for={id} title={name}>
        {label || name}
      </label>
      <select id={id} value={selected} onChange={(event) => choose(Number(event.currentTarget.value))}>
        {field.selected < 0 && (
          <option value={-1} disabled>
            {JSON.stringify(field.value)} ({isDefault ? "default, not a choice" : "not a choice"})
          </option>
        )}
        {choices.map(({ description, data }, index) => (
          <option key={index} value={index}>
            {description || JSON.stringify(data)}
            {index === defaultIndex && !/default/i.test(description) && " (default)"}
          </option>
        ))}
      </select>
      {isSet && <Unset label={label} onClick={() => onChoose(field, null)} />}
      {help && <p class="help">{help}</p>}
    </div>
  );
}

export function Unset({ label, onClick }: { label: string; onClick: () => void }) {
  const title = "Take this out of the file, so that the default applies";
  return (
    <button class="unset" aria-label={`Unset ${label}`} title={title} onClick={onClick}>
      ↺
    </button>
  );
}

export function Fields({ fields, onChoose }: { fields: Field[]; onChoose: OnChoose }) {
  const show = (field: Field) =>
    field.isHeader ? (
      <h4 key={field.key} title={field.hover ?? ""}>
        {field.label}
      </h4>
    ) : (
      <Row key={field.key} field={field} onChoose={onChoose} />
    );
  return <Batches items={fields} show={show} />;
}

export function About({ about: { version, author, description, loads, scope } }: ModForm) {
  return (
    <>
      <p class="help">{[version && `version ${version}`, author && `by ${author}`].filter(Boolean).join(" · ")}</p>
      <p class="description">{description.trim()}</p>
      {!loads && <p class="aside">The game would not load this mod. See Problems.</p>}
      {scope === "client" && <p class="aside">This mod is for players alone. A server has no use for it.</p>}
    </>
  );
}

export function ModFields({ form: { fields, clientOnly, about }, onChoose }: { form: ModForm; onChoose: OnChoose }) {
  return (
    <>
      <Fields fields={fields} onChoose={onChoose} />
      {about.loads && fields.length === 0 && <p class="empty">This mod has no settings for a server.</p>}
      {clientOnly.length > 0 && (
        <p class="aside">
          Each player sets {counted(clientOnly.length, "more option")} in their own game: {clientOnly.join(", ")}.
        </p>
      )}
    </>
  );
}
