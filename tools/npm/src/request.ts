/** Turns a function's arguments into a request, and the response into its result or an exception. */

import type { Notes } from "../generated/notes.js";
import type { Request } from "../generated/request.js";
import { FUNCTION, OBJECT, SOURCE, checkedJson, expect, toOption } from "./arguments.js";
import { DstluaError } from "./error.js";
import { serve } from "./instance.js";
import type { Json, Options, Source } from "./types.js";

/** Collects the bytes that a request refers to. */
export class Attachments {
  readonly sources: Source[] = [];

  add(subject: string, source: Source): number {
    expect(subject, source, SOURCE);
    return this.sources.push(source) - 1;
  }

  addAll(subject: string, sources: Record<string, Source>): Record<string, number> {
    expect(subject, sources, OBJECT);
    // A server may have many thousands of files, for which this is quicker than `Object.fromEntries`.
    const numbers = Object.create(null) as Record<string, number>;
    for (const name of Object.keys(sources)) numbers[name] = this.add(name, sources[name] as Source);
    return numbers;
  }
}

export type Question = Omit<Request, "options" | "manifest"> & { manifest?: Source };

export interface Response {
  result: unknown;
  attachments: Uint8Array[];
  notes: Notes;
}

export function perform(request: Question, attached: Attachments, given: Options): Response {
  expect("the options", given, OBJECT);
  const { mods, onWarning, onPrint, ...own } = given;
  for (const [name, callback] of Object.entries({ onWarning, onPrint })) {
    if (callback !== undefined) expect(`the option ${name}`, callback, FUNCTION);
  }
  const options = Object.fromEntries(Object.entries(own).map(([name, value]) => [name, toOption(name, value)]));
  const manifests = mods === undefined ? undefined : attached.addAll("the option mods", mods);
  const manifest = request.manifest === undefined ? undefined : attached.add("the manifest", request.manifest);
  const isUnicode = (source: Source) => typeof source === "string" && /\P{ASCII}/u.test(source);
  if (!/^utf-?8$/i.test(own.encoding ?? "utf-8") && attached.sources.some(isUnicode)) {
    throw new DstluaError("usage", "a string is Unicode already; with the option encoding, pass the file's bytes");
  }
  const parts = serve(checkedJson({ ...request, options, manifest, mods: manifests }), attached.sources);

  const notes = JSON.parse(parts.notes) as Notes;
  const result = parts.json === undefined ? undefined : (JSON.parse(parts.json) as Json);
  if (notes.printed) onPrint?.(notes.printed);
  for (const warning of notes.warnings) onWarning?.(warning);
  if (notes.error) {
    const { kind, message, ...place } = notes.error;
    throw new DstluaError(kind, message, { ...place, path: notes.path, partial: result });
  }
  return { result, attachments: parts.attachments, notes };
}
