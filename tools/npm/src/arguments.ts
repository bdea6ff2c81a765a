/** Checks what callers pass, since JavaScript's have no compiler to do it. */

import { DstluaError } from "./error.js";
import type { ModId, Options, Source } from "./types.js";

type Rule = readonly [expected: string, accepts: (value: unknown) => boolean];

/** Unlike `instanceof`, this also knows values from another realm, such as a test runner's or a frame's. */
function typeName(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

const STRING: Rule = ["a string", (value) => typeof value === "string"];
const BOOLEAN: Rule = ["true or false", (value) => typeof value === "boolean"];
const FUNCTION: Rule = ["a function", (value) => typeof value === "function"];
export const OBJECT: Rule = ["a plain object", (value) => typeName(value) === "Object"];
export const TABLE: Rule = ["a plain object or an array", (value) => OBJECT[1](value) || Array.isArray(value)];
const LIMIT: Rule = [
  "a whole number from 0, or Infinity",
  (value) => typeof value === "number" && value >= 0 && Math.floor(value) === value,
];
const SOURCE: Rule = [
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

const OPTION_RULES: Record<keyof Options, Rule> = {
  locale: STRING,
  folderName: STRING,
  fileName: STRING,
  as: STRING,
  set: OBJECT,
  strip: BOOLEAN,
  mods: OBJECT,
  maxSource: LIMIT,
  maxSteps: LIMIT,
  maxMemory: LIMIT,
  maxOutput: LIMIT,
  onWarning: FUNCTION,
  onPrint: FUNCTION,
};

function expect(subject: string, value: unknown, [expected, accepts]: Rule): void {
  if (!accepts(value)) {
    const found = typeof value === "number" ? String(value) : typeName(value).toLowerCase();
    throw new DstluaError("usage", `${subject} must be ${expected} (got ${found})`);
  }
}

export function checkOptions(options: Options): void {
  expect("the options", options, OBJECT);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(OPTION_RULES, name)) {
      const known = Object.keys(OPTION_RULES).join(", ");
      throw new DstluaError("usage", `unknown option ${JSON.stringify(name)}; the options are ${known}`);
    }
    if (value !== undefined) expect(`the option ${name}`, value, OPTION_RULES[name as keyof Options]);
  }
}

const encoder = new TextEncoder();

/** Keeps just enough of an input that is over `limit` for the module to refuse it. */
export function toBytes(subject: string, source: Source, limit: number): Uint8Array {
  expect(subject, source, SOURCE);
  if (typeof source === "string") return encoder.encode(source.slice(0, limit + 1));
  const bytes = ArrayBuffer.isView(source) ? source : new Uint8Array(source);
  return bytes.length > limit ? bytes.subarray(0, limit + 1) : bytes;
}

export function toModId(id: ModId): string {
  expect("a mod's id", id, MOD_ID);
  return String(id);
}

/** `JSON.stringify` alone would write NaN as `null`, which in an edit removes the key. */
export function toJson(subject: string, whole: unknown, rule: Rule): string {
  expect(subject, whole, rule);
  try {
    return JSON.stringify(whole, (name, value: unknown) => {
      if (value !== undefined) expect(`${JSON.stringify(name)} in ${subject}`, value, JSON_VALUE);
      return value;
    });
  } catch (cause) {
    if (cause instanceof DstluaError) throw cause;
    throw new DstluaError("usage", `${subject} cannot be written as JSON: ${String(cause)}`, { cause });
  }
}
