/** The form of a manifest that no open server lists, and the entry that its choices make. */

import { type Choices, DstluaError, type Options, Server, mods } from "dstlua";
import type { Work } from "../state.js";
import { type Bytes, encode, modIdIn } from "../text.js";
import { attempt, formLocale, orNothing } from "./common.js";
import { type ModForm, formOf, isSame } from "./fields.js";

export interface LoneMod extends ModForm {
  /** Empty until the id is known. It is never made up. */
  folder: string;
  refusal: string;
  choices: Choices;
  entry: Bytes | undefined;
}

/** The mod at `path`, without the cost of passing all the other files. */
export const infoAt = ({ files }: Work, path: string, options: Options) =>
  orNothing(() => new Server({ [path]: files[path] ?? "" }).info(path, options));

export function loneMod(work: Work, options: Options): LoneMod | undefined {
  const id = modIdIn(work.modId) || infoAt(work, work.shown, options)?.workshop_id;
  const enabled = id ? attempt(() => mods.enable(encode(""), id)) : undefined;
  const start = enabled instanceof DstluaError ? undefined : enabled;
  const folder = (start && mods.list(start)[0]?.folder_name) ?? "";
  const named = { ...options, folderName: folder || null };
  const info = infoAt(work, work.shown, named);
  if (!info) return undefined;

  const choices: Choices = {};
  const form = formOf(info, ({ options }, position, key) => {
    const pick = work.picks[key];
    if (!pick) return undefined;
    const hasMoved = !isSame(options[pick.choice]?.data, pick.data);
    const selected = hasMoved ? options.findIndex(({ data }) => isSame(data, pick.data)) : pick.choice;
    if (selected < 0) return undefined;
    choices[position] = selected;
    return { selected, isSet: true };
  });
  const choose = (source: Uint8Array) =>
    Object.keys(choices).length > 0
      ? mods.choose(source, folder, work.files[work.shown] ?? "", choices, { ...named, locale: formLocale(work) })
      : source;
  const entry = start ? attempt(() => choose(start)) : enabled;
  if (entry instanceof DstluaError) return { ...form, folder, choices, refusal: entry.message, entry: undefined };
  return { ...form, folder, choices, refusal: "", entry: entry as Bytes | undefined };
}
