import { DstluaError, type Json, type JsonObject, type Options } from "dstlua";
import type { Work } from "../state.js";

export const optionsOf = ({ locale, encoding }: Work): Options => ({ locale: locale || null, encoding });

/** The result, or the library's reason for having none. */
export function attempt<Result>(action: () => Result): Result | DstluaError {
  try {
    return action();
  } catch (error) {
    if (error instanceof DstluaError) return error;
    throw error;
  }
}

export function orNothing<Result>(action: () => Result): Result | undefined {
  const result = attempt(action);
  return result instanceof DstluaError ? undefined : result;
}

export const isObject = (value: Json | undefined): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A form is saved in the language that it was built in, which is not the cluster's unless that is chosen. */
export const formLocale = ({ locale }: Work): string => locale || "en";
