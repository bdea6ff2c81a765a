/** Turns what was chosen or dropped into bytes by path. Files that no answer depends on stay unread. */

import { unzipSync } from "fflate";
import { type Files, folderOf, gameNameOf, nameOf } from "./layout.js";
import type { Bytes } from "./text.js";

export interface Given {
  path: string;
  read: () => Promise<Blob>;
}

const ALSO_NEEDED = /^(?:(?:cluster|server)\.ini|(?:shard|save)index|modconfiguration_.*|\d+\.meta|version\.txt)$/;
const SCRIPTS = "data/databundles/scripts.zip";
const LEGACY_MOD = "_legacy.bin";
/** More than the library takes, and little enough that a zip cannot fill the memory with one file. */
const MAX_UNPACKED = 64 << 20;
/** Stands for a file of which only the name matters, such as an icon. */
const UNREAD = new Uint8Array();

const isNeeded = (path: string): boolean =>
  !!gameNameOf(path) || ALSO_NEEDED.test(nameOf(path)) || path.endsWith(SCRIPTS) || path.endsWith(LEGACY_MOD);

export const chosen = (files: Iterable<File>): Given[] =>
  [...files].map((file) => ({ path: file.webkitRelativePath || file.name, read: () => Promise.resolve(file) }));

/** The transfer is emptied once its event is over, so all is taken from it before anything is awaited. */
export async function dropped({ items, files }: DataTransfer): Promise<Given[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.length > 0 ? (await Promise.all(entries.map(walk))).flat() : chosen(files);
}

async function walk(entry: FileSystemEntry): Promise<Given[]> {
  if (entry.isFile) {
    const read = () => new Promise<Blob>((...settle) => (entry as FileSystemFileEntry).file(...settle));
    return [{ path: entry.fullPath.slice(1), read }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Given[][] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(walk))));
  }
}

export async function readAll(given: Given[]): Promise<Files> {
  const readOne = async ({ path, read }: Given): Promise<[string, Bytes][]> => {
    if (path.includes("/") && !isNeeded(path)) return [[path, UNREAD]];
    const bytes = new Uint8Array(await (await read()).arrayBuffer());
    try {
      return unpacked(path, bytes);
    } catch {
      // The library says what is wrong with a zip, and one bad mod does not keep a cluster from opening.
      return [[path, bytes]];
    }
  };
  return Object.fromEntries((await Promise.all(given.map(readOne))).flat());
}

/** A zip is a folder by another means: of a mod, or of a whole cluster. */
function unpacked(path: string, bytes: Bytes): [string, Bytes][] {
  const isZip = String.fromCharCode(...bytes.subarray(0, 4)) === "PK\x03\x04";
  if (!isZip || path.endsWith(SCRIPTS)) return [[path, bytes]];
  const names = new Map<string, string>();
  const contents = unzipSync(bytes, {
    filter({ name, originalSize }) {
      const inside = name.replaceAll("\\", "/");
      if (inside.endsWith("/") || inside.startsWith("__MACOSX/") || inside.split("/").includes("..")) return false;
      names.set(name, inside);
      return isNeeded(inside) && originalSize <= MAX_UNPACKED;
    },
  });
  const isFlat = [...names.values()].some((inside) => !inside.includes("/"));
  const folder = folderOf(path) || (isFlat ? path.replace(/\.\w+$/, "") : "");
  return [...names].flatMap(([name, inside]) => {
    const [whole, content] = [folder ? `${folder}/${inside}` : inside, contents[name] ?? UNREAD];
    return inside.endsWith(LEGACY_MOD) && !folderOf(path) ? unpacked(whole, content) : [[whole, content]];
  });
}
