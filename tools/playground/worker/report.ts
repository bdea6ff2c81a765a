/** Everything that the page shows of the work. */

import * as dstlua from "dstlua";
import { DstluaError, Server } from "dstlua";
import { LEVEL_DATA, LOOSE, OVERRIDES, WORLDGEN, homeOf, installOf, isManifest, isUnder, nameOf } from "../layout.js";
import type { Work } from "../state.js";
import { attempt, optionsOf, orNothing } from "./common.js";
import { type LoneMod, loneMod } from "./manifest.js";
import { type Mods, modsOf } from "./mods.js";
import { type World, worldOf } from "./world.js";

export type View = "Problems" | "Changes" | "JSON" | "Tree" | "Bytecode";
export type Problem = Omit<dstlua.Diagnostic, "code">;

interface ServerParts {
  shards?: { path: string; shard: string }[] | undefined;
  mods?: Mods | undefined;
  worlds?: World[] | undefined;
  saves?: dstlua.Snapshot[] | undefined;
}

export interface Report extends ServerParts {
  /** The file that `detail` and `lone` are about. */
  shown: string;
  problems: Problem[];
  lone?: LoneMod | undefined;
  /** The text or the tree of the view. They are large, so only that one is made. */
  view: View;
  detail: string | dstlua.SyntaxNode;
}

/** What cannot be judged from manifests that were added one by one. */
const NEEDS_INSTALL: dstlua.Code[] = ["not-installed", "missing-dependency", "missing-icon", "bad-force-enable"];

function serverParts(work: Work, options: dstlua.Options): ServerParts {
  const install = installOf(work.files, work.cluster);
  const server = (path: string) => new Server(work.files, { ...install.place, path }, options);
  const all = orNothing(() => server(work.cluster).world.show().rows);
  if (!all) return {};
  const worlds = all.filter(({ path }) => !work.shard || path === work.shard);
  const scope = server(work.shard || work.cluster);
  // A form for a file that was not opened would make a new one, to be copied over the real one.
  const mayEdit = (...names: string[]) => work.cluster !== LOOSE.shard || names.some((it) => homeOf(it) in work.files);
  const vocabulary = mayEdit(WORLDGEN, LEVEL_DATA) ? orNothing(() => scope.world.options()) : undefined;
  return {
    shards: all.map(({ path, shard }) => ({ path, shard })),
    mods: mayEdit(OVERRIDES) ? orNothing(() => modsOf(scope, work, install, worlds.length, options)) : undefined,
    worlds: vocabulary && worlds.map((world) => worldOf(world, vocabulary)),
    saves: orNothing(() => scope.saves().rows),
  };
}

function problemsOf(work: Work, options: dstlua.Options): Problem[] {
  const { files, cluster, shown } = work;
  const { place, isWhole } = installOf(files, cluster);
  const check = (path: string): Problem[] => {
    const ignore = isWhole ? [] : NEEDS_INSTALL;
    const server = new Server(files, { ...(cluster && place), path }, { ...options, ignore });
    const found = attempt(() => server.check());
    return found instanceof DstluaError ? [{ ...plain(found.path ?? path, found.message), severity: "error" }] : found;
  };
  const isCovered = cluster && isUnder(shown, cluster) && !isManifest(shown);
  return [...(cluster ? check(cluster) : []), ...(shown && !isCovered ? check(shown) : [])];
}

const plain = (path: string, message: string): Problem => ({
  path,
  message,
  severity: "warning",
  fatal: false,
  line: null,
  column: null,
});

/** Each once, and the worst first. */
function ordered(problems: Problem[]): Problem[] {
  const weight = ({ fatal, severity, path }: Problem): number =>
    4 * Number(fatal) + 2 * Number(severity === "error") + Number(!isManifest(path));
  const distinct = new Map(problems.map((it) => [JSON.stringify([it.path, it.line, it.message]), it]));
  return [...distinct.values()].sort((one, other) => weight(other) - weight(one));
}

export function report(work: Work, view: View): Report {
  const { files, shown, cluster } = work;
  const options = optionsOf(work);
  const server = cluster ? serverParts(work, options) : {};
  const isInstalled = server.mods && installOf(files, cluster).manifests.includes(shown);
  const lone = isManifest(shown) && !isInstalled ? loneMod(work, options) : undefined;

  const source = files[shown] ?? "";
  const own = { ...options, fileName: nameOf(shown), folderName: lone?.folder || null };
  const warnings: Problem[] = [];
  const onWarning = (message: string) => warnings.push(plain(shown, message));
  const result = attempt(() => new Server({ [shown]: source }).run(shown, { ...own, onWarning }));
  const details = {
    Problems: () => "",
    Changes: () => "",
    // As in the game, what a manifest set before it failed still counts.
    JSON: () => {
      if (result instanceof DstluaError && result.partial === undefined) throw result;
      return JSON.stringify(result instanceof DstluaError ? result.partial : result, null, 2);
    },
    Tree: () => dstlua.tree(source, own).root,
    Bytecode: () => dstlua.listing(source, own),
  };
  const detail = attempt<Report["detail"]>(details[view]);
  return {
    ...server,
    shown,
    problems: ordered([
      ...problemsOf(work, cluster ? options : { ...options, folderName: own.folderName }),
      ...warnings,
    ]),
    lone,
    view,
    detail: detail instanceof DstluaError ? detail.message : detail,
  };
}
