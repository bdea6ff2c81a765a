import type { ErrorKind, Json } from "./types.js";

interface Details {
  line?: number | null;
  column?: number | null;
  path?: string | null;
  partial?: Json | undefined;
  cause?: unknown;
}

/** What every function of the package throws. */
export class DstluaError extends Error {
  override readonly name = "DstluaError";
  readonly kind: ErrorKind;
  /** Counted from 1. */
  readonly line: number | null;
  /** Counted from 1. Only a syntax error has one. */
  readonly column: number | null;
  /** From a `Server`: the file that the error is about. */
  readonly path: string | null;
  /** From `run`: the result as it stood when the script failed, such as a manifest's globals. */
  declare readonly partial?: Json;

  constructor(kind: ErrorKind, message: string, details: Details = {}) {
    super(message, "cause" in details ? { cause: details.cause } : undefined);
    this.kind = kind;
    this.line = details.line ?? null;
    this.column = details.column ?? null;
    this.path = details.path ?? null;
    // Not enumerable, so that logging the error does not print a whole manifest.
    Object.defineProperty(this, "partial", { value: details.partial });
  }
}
