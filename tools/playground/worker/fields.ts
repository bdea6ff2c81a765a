/** The rows of a form, for a mod's options and for world settings alike. */

import type { Choice, Info, Json, OptionRow } from "dstlua";

export interface Field {
  /** For a mod, the row's position in its manifest. */
  position: number;
  /** Stays the same when an edit, the locale or the id moves the row. Names alone may repeat. */
  key: string;
  isHeader: boolean;
  name: string;
  label: string;
  hover: string | null;
  choices: Choice[];
  /** -1 where the value is none of the choices. */
  selected: number;
  defaultIndex: number;
  value: Json;
  isDefault: boolean;
  /** Whether there is a value to take out of a file. */
  isSet: boolean;
  note: string;
}

export interface ModForm {
  about: Pick<Info, "name" | "version" | "author" | "description" | "loads" | "scope">;
  fields: Field[];
  /** The labels of the rows that are each player's to set. */
  clientOnly: string[];
}

/** The choices made in a form, by the keys of their rows. `data` finds a choice again if it has moved. */
export type Picks = Record<string, { choice: number; data: Json }>;

type Row = Omit<OptionRow, "kind"> & { kind: string };
type Current = Partial<Pick<Field, "value" | "selected" | "isSet" | "note">>;

export const isSame = (one: Json | undefined, other: Json | undefined): boolean =>
  JSON.stringify(one) === JSON.stringify(other);

export function fieldOf(row: Row, position: number, key: string, current: Current = {}): Field {
  const { name, label, hover, options: choices } = row;
  const { value = row.default, isSet = false, note = "" } = current;
  const defaultIndex = row.default_index ?? -1;
  const isDefault = current.selected === undefined && isSame(value, row.default);
  const selected =
    current.selected ?? (isDefault && !isSet ? defaultIndex : choices.findIndex(({ data }) => isSame(data, value)));
  const isHeader = row.kind === "header";
  return {
    position,
    key,
    isHeader,
    name,
    label,
    hover,
    choices,
    selected,
    defaultIndex,
    value,
    isDefault,
    isSet,
    note,
  };
}

export function formOf(
  info: Info,
  currentOf: (row: OptionRow, position: number, key: string) => Current | undefined,
): ModForm {
  const { name, version, author, description, loads, scope, configuration_options: rows } = info;
  const isForClients = (row: OptionRow): boolean => row.client && scope !== "client";
  const seen = new Map<string, number>();
  const fields = rows.flatMap((row, position) => {
    const repeats = seen.get(row.name) ?? 0;
    seen.set(row.name, repeats + 1);
    const key = `${String(repeats)} ${row.name}`;
    return row.kind === "hidden" || isForClients(row) ? [] : fieldOf(row, position, key, currentOf(row, position, key));
  });
  return {
    about: { name, version, author, description, loads, scope },
    fields,
    clientOnly: rows.filter((row) => row.kind === "option" && isForClients(row)).map((row) => row.label),
  };
}
