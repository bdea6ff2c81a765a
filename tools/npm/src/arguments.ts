/** Refuses what JSON would not carry faithfully. The library checks all the rest. */

import { DstluaError } from "./error.js";
import type { Json, JsonObject, ModIds } from "./types.js";

type Rule = readonly [expected: string, accepts: (value: unknown) => boolean];

/** Unlike `instanceof`, this also knows values from another realm, such as a test runner's or a frame's. */
function typeName(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

const STRING: Rule = ["a string", (value) => typeof value === "string"];
const BOOLEAN: Rule = ["true or false", (value) => typeof value === "boolean"];
export const FUNCTION: Rule = ["a function", (value) => typeof value === "function"];
export const OBJECT: Rule = ["a plain object", (value) => typeName(value) === "Object"];
const TABLE: Rule = ["a plain object or an array", (value) => OBJECT[1](value) || Array.isArray(value)];
export const SOURCE: Rule = [
  "a string, a Uint8Array or an ArrayBuffer",
  (value) => typeof value === "string" || ["Uint8Array", "ArrayBuffer"].includes(typeName(value)),
];
const MOD_ID: Rule = [
  "a string, or a whole number below 2^53",
  (value) => typeof value === "string" || (Number.isSafeInteger(value) && Number(value) >= 0),
];
const JSON_VALUE: Rule = [
  "null, a boolean, a finite number, a string, an array or a plain object",
  (value) => value === null || Number.isFinite(value) || [BOOLEAN, STRING, TABLE].some(([, is]) => is(value)),
];

/** A literal such as a Steam id has been rounded before it gets here. A round number such as 1e20 has not. */
const UNROUNDED: Rule = [
  "in quotes, since a number cannot hold so many digits",
  (value) => !Number.isInteger(value) || Number.isSafeInteger(value) || !/^-?\d{15,}[1-9]0*$/.test(String(value)),
];

export function expect(subject: string, value: unknown, [expected, accepts]: Rule): void {
  if (!accepts(value)) {
    const found = typeof value === "number" ? String(value) : typeName(value).toLowerCase();
    throw new DstluaError("usage", `${subject} must be ${expected} (got ${found})`);
  }
}

export function toModIds(ids: ModIds): string[] {
  return [ids].flat().map((id) => {
    expect("a mod's id", id, MOD_ID);
    return String(id);
  });
}

export const toPatch = (patch: JsonObject | Json[]): Json => plain("the patch", patch, TABLE);
export const toValues = (values: JsonObject): Json => plain("the values", values, OBJECT);

export function toOption(name: string, value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  // JSON has no infinity, so the library takes the word.
  if (typeof value === "number") return value > Number.MAX_SAFE_INTEGER ? "Infinity" : isFinite(value) ? value : "NaN";
  return value === undefined ? value : plain(`the option ${name}`, value, JSON_VALUE);
}

/** `JSON.stringify` alone would write NaN as `null`, which in an edit removes the key. */
function plain(subject: string, whole: unknown, rule: Rule): Json {
  expect(subject, whole, rule);
  const text = checkedJson(whole, (name, value) => {
    for (const rule of value === undefined ? [] : [JSON_VALUE, UNROUNDED]) {
      expect(`${JSON.stringify(name)} in ${subject}`, value, rule);
    }
    return value;
  });
  return JSON.parse(text) as Json;
}

export function checkedJson(whole: unknown, replacer?: (name: string, value: unknown) => unknown): string {
  try {
    return JSON.stringify(whole, replacer);
  } catch (cause) {
    if (cause instanceof DstluaError) throw cause;
    throw new DstluaError("usage", `an argument cannot be written as JSON: ${String(cause)}`, { cause });
  }
}
