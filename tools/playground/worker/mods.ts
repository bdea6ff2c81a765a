/** The mods of a server, each once however many shards list it. */

import type { JsonObject, ListedMod, Options, Server } from "dstlua";
import { type Install, folderOf, nameOf } from "../layout.js";
import type { Work } from "../state.js";
import { type ModForm, formOf, isSame } from "./fields.js";
import { infoAt } from "./manifest.js";

export interface ServerMod {
  folder: string;
  workshopId: string | null;
  name: string;
  isEnabled: boolean;
  /** The files that list it. Its options are edited in these alone. */
  paths: string[];
  /** What the first of them sets. */
  values: JsonObject;
  note: string;
}

export interface Mods {
  listed: ServerMod[];
  /** Installed, and not listed. */
  others: { folder: string; name: string }[];
  open: string;
  /** Of the open mod, if its manifest is here. */
  form: (ModForm & { manifest: string }) | undefined;
  hasSetup: boolean;
  hasFailed: boolean;
}

const SAVED_WINS = "The shard's saved configuration decides this, whatever the file says.";

function merged([first, ...rest]: [ListedMod, ...ListedMod[]], shardCount: number, install: Install): ServerMod {
  const paths = [first, ...rest].map(({ path }) => path);
  const shards = paths.map((path) => nameOf(folderOf(path)));
  const agrees = (other: ListedMod): boolean =>
    other.enabled === first.enabled && isSame(other.configuration_options, first.configuration_options);
  const notes = [
    paths.length < shardCount && `Only in ${shards.join(", ")}.`,
    !rest.every(agrees) && `The shards differ; this is ${shards[0] ?? ""}.`,
    install.isWhole && first.installed === false && "Not installed.",
  ];
  const { folder_name: folder, workshop_id: workshopId, enabled: isEnabled, configuration_options: values } = first;
  const note = notes.filter(Boolean).join(" ");
  return { folder, workshopId, name: first.name ?? "", isEnabled, paths, values, note };
}

export function modsOf(server: Server, work: Work, install: Install, shardCount: number, options: Options): Mods {
  const { rows, problems } = server.mods.list();
  const byFolder = new Map<string, [ListedMod, ...ListedMod[]]>();
  for (const row of rows) byFolder.set(row.folder_name, [...(byFolder.get(row.folder_name) ?? []), row]);
  const installed = install.manifests.flatMap((path) => {
    const info = infoAt(work, path, { ...options, onWarning: undefined });
    return info ? { path, info } : [];
  });
  const names = new Map(installed.map(({ info }) => [info.folder_name, info.name]));

  // Each shard may have downloaded another version.
  const open = byFolder.get(work.openMod)?.[0];
  const copies = installed.filter(({ info }) => info.folder_name === open?.folder_name);
  const copy = copies.find(({ info }) => info.version === open?.version) ?? copies[0];
  const effective = new Map(open?.options?.map((option) => [option.name, option]));
  const form =
    copy &&
    formOf(copy.info, ({ name }) => {
      const option = effective.get(name);
      return (
        option && { value: option.value, isSet: option.overridden, note: option.source === "saved" ? SAVED_WINS : "" }
      );
    });
  return {
    listed: [...byFolder.values()].map((group) => merged(group, shardCount, install)),
    others: [...names].filter(([folder]) => !byFolder.has(folder)).map(([folder, name]) => ({ folder, name })),
    open: work.openMod,
    form: form && { ...form, manifest: copy.path },
    hasSetup: install.hasSetup,
    hasFailed: rows.length === 0 && problems.some(({ severity }) => severity === "error"),
  };
}
