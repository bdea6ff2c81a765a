/** Small controls that several panels share. */

import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { type Given, chosen } from "../intake.js";
import { copy, download } from "../output.js";
import type { Bytes } from "../text.js";

const BATCH = 200;

/** Shows a batch of items and a button for the next, so that a huge list cannot freeze the page. */
export function Batches<Item>({ items, show }: { items: Item[]; show: (item: Item) => ComponentChildren }) {
  const [count, setCount] = useState(BATCH);
  return (
    <>
      {items.slice(0, count).map(show)}
      {items.length > count && (
        <button class="more" onClick={() => setCount(count + BATCH)}>
          Show more ({items.length - count} left)
        </button>
      )}
    </>
  );
}

interface TabsProps<Name> {
  label: string;
  names: Name[];
  current: Name | undefined;
  onChange: (name: Name) => void;
}

/** Radio buttons, which bring their own handling of the keyboard. */
export function Tabs<Name extends string>({ label, names, current, onChange }: TabsProps<Name>) {
  const group = useId();
  return (
    <div class="tabs" role="radiogroup" aria-label={label}>
      {names.map((name) => (
        <label key={name}>
          <input type="radio" name={group} checked={name === current} onChange={() => onChange(name)} />
          {name}
        </label>
      ))}
    </div>
  );
}

interface MenuProps {
  label: string;
  value: string;
  items: (readonly [value: string, text: string])[];
  onChange: (value: string) => void;
}

export function Menu({ label, value, items, onChange }: MenuProps) {
  return (
    <select aria-label={label} title={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {items.map(([item, text]) => (
        <option key={item} value={item}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface PickerProps {
  takes: "file" | "files" | "folder";
  onPick: (given: Given[]) => void;
  children: ComponentChildren;
}

export function Picker({ takes, onPick, children }: PickerProps) {
  const input = useRef<HTMLInputElement>(null);
  const pick = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    if (currentTarget.files?.length) onPick(chosen(currentTarget.files));
    currentTarget.value = "";
  };
  const kind = { multiple: takes === "files", webkitdirectory: takes === "folder" };
  return (
    <>
      <button onClick={() => input.current?.click()}>{children}</button>
      <input ref={input} type="file" hidden {...kind} onChange={pick} />
    </>
  );
}

/** Only text can be copied, since the clipboard would damage other bytes. */
export function Export({ name, bytes, isText = true }: { name: string; bytes: Bytes; isText?: boolean }) {
  return (
    <span class="actions">
      <button aria-label={`Copy ${name}`} disabled={!isText} onClick={() => void copy(bytes)}>
        Copy
      </button>
      <button aria-label={`Download ${name}`} onClick={() => download(name, bytes)}>
        Download
      </button>
    </span>
  );
}

interface FoldProps {
  title: ComponentChildren;
  isOpen?: boolean;
  onClick?: () => void;
  /** Is called only once the fold is open. */
  children: () => ComponentChildren;
}

export function Fold({ title, isOpen: startsOpen = false, onClick, children }: FoldProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary onClick={onClick}>{title}</summary>
      {isOpen && children()}
    </details>
  );
}
