/** Puts the requests of `tools/agreement` to the package, one JSON line for each. */

import { lstatSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Changes, type Choices, DstluaError, type JsonObject, type Options, Server, info, patch, run } from "dstlua";

interface Request {
  folder: string;
  operation: string;
  path: string;
  game: string;
  is_source: boolean;
  ids: [string, ...string[]];
  values: JsonObject;
  options: Options;
}

const texts = (changes: Changes) =>
  Object.fromEntries(Object.entries(changes).map(([path, bytes]) => [path, Buffer.from(bytes).toString()]));

function onSource({ folder, operation, path, values, options }: Request): unknown {
  const source = readFileSync(join(folder, path));
  if (operation === "patch") return texts({ [path]: patch(source, values, options) });
  return (operation === "run" ? run : info)(source, options);
}

function onServer({ folder, operation, path, game, ids, values, options }: Request): unknown {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => lstatSync(join(folder, path)).isFile());
  const contents = Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path))]));
  const server = new Server(contents, { path, game: game || null }, options);
  const operations: Record<string, () => unknown> = {
    run: () => server.run(path),
    info: () => server.info(path),
    check: () => server.check(),
    listMods: () => server.mods.list().rows,
    installedMods: () => server.mods.installed().rows,
    modInfo: () => server.mods.info(ids[0]),
    chooseModOptions: () => texts(server.mods.choose(server.mods.info(ids[0]), values as Choices)),
    enableMods: () => texts(server.mods.enable(ids)),
    disableMods: () => texts(server.mods.disable(ids)),
    removeMods: () => texts(server.mods.remove(ids)),
    setModOptions: () => texts(server.mods.set(ids[0], values)),
    showWorld: () => server.world.show().rows,
    setWorld: () => texts(server.world.set(values)),
    setWorldPreset: () => texts(server.world.preset(ids[0])),
    syncDownloads: () => texts(server.mods.sync()),
    worldOptions: () => server.world.options(),
    saves: () => server.saves().rows,
  };
  return operations[operation]?.();
}

for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const request = JSON.parse(line) as Request;
  try {
    console.log(JSON.stringify({ result: (request.is_source ? onSource : onServer)(request) }));
  } catch (error) {
    if (!(error instanceof DstluaError)) throw error;
    console.log(JSON.stringify({ error: error.kind }));
  }
}
