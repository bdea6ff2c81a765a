/** Files are bytes. They become text only to be shown, and only UTF-8 text is ever written back. */

export type Bytes = Uint8Array<ArrayBuffer>;

export const encode = (text: string): Bytes => new TextEncoder().encode(text);

export const sameBytes = (one?: Bytes, other?: Bytes): boolean =>
  one === other || (one?.length === other?.length && !!one?.every((byte, index) => byte === other?.[index]));

export interface Decoded {
  text: string;
  /** Whether `encode` gives the same bytes again. */
  isExact: boolean;
}

export function decode(bytes: Bytes, encoding: string): Decoded {
  if (bytes.includes(0)) return { text: "", isExact: false };
  try {
    return { text: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes), isExact: true };
  } catch {
    return { text: new TextDecoder(encoding).decode(bytes), isExact: false };
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const counted = (count: number, noun: string): string => `${String(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A link to a mod's Workshop page stands for its id. */
export const modIdIn = (typed: string): string => /^https?:.*[?&]id=(\d+)/.exec(typed.trim())?.[1] ?? typed.trim();
