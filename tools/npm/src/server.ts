/** A whole server, over files in memory. */

import type { Info } from "../generated/info.js";
import type { ListedMod } from "../generated/mod-list.js";
import type { Diagnostic } from "../generated/problems.js";
import type { Operation } from "../generated/request.js";
import type { Snapshot } from "../generated/saves.js";
import type { WorldOptions } from "../generated/world-options.js";
import type { ShardWorld } from "../generated/worlds.js";
import { OBJECT, expect, toModIds, toValues } from "./arguments.js";
import { Attachments, type Question, type Response, perform } from "./request.js";
import type { Answer, Changes, Choices, Json, JsonObject, ModId, ModIds, Options, Place, Source } from "./types.js";

/** Answers for a cluster as the game would. An edit changes `files`, and gives the ones to write back. */
export class Server {
  /** A copy of the map that the server was made with. */
  readonly files: Record<string, Source>;
  readonly #place: Place;
  readonly #options: Options;

  /** `files` are by their paths, with `/` between names. `options` hold for every call. */
  constructor(files: Record<string, Source>, place: Place = {}, options: Options = {}) {
    expect("the files", files, OBJECT);
    this.files = Object.assign(Object.create(null) as Record<string, Source>, files);
    this.#place = place;
    this.#options = options;
  }

  /** The problems of everything at the path. A `fatal` one stops the server; an `unreadable` may hide one. */
  check(options?: Options): Diagnostic[] {
    return this.#ask({ operation: "check" }, options).result as Diagnostic[];
  }

  /** The mod whose folder, manifest or zip is at `path`, with its icon. */
  info(path: string, options?: Options): Info {
    return this.#ask({ operation: "info" }, options, { path }).result as Info;
  }

  /** What the function `run` gives for the file, the mod's folder or the zip at `path`. */
  run(path: string, options?: Options): Json {
    return this.#ask({ operation: "run" }, options, { path }).result as Json;
  }

  /** Each shard's snapshots, with their days and seasons. */
  saves(options?: Options): Answer<Snapshot> {
    return this.#answer("saves", options);
  }

  /** The mods of every shard. With an install, enabling and removing also edit its list of downloads. */
  readonly mods = {
    list: (options?: Options): Answer<ListedMod> => this.#answer("listMods", options),
    /** The mods that are installed for each shard, whether it lists them or not. */
    installed: (options?: Options): Answer<ListedMod> => this.#answer("installedMods", options),
    /** The form of an installed mod, in the cluster's language. */
    info: (id: ModId, options?: Options) =>
      this.#ask({ operation: "modInfo", ids: toModIds(id) }, options).result as Info,
    enable: (ids: ModIds, options?: Options) => this.#edit({ operation: "enableMods", ids: toModIds(ids) }, options),
    disable: (ids: ModIds, options?: Options) => this.#edit({ operation: "disableMods", ids: toModIds(ids) }, options),
    remove: (ids: ModIds, options?: Options) => this.#edit({ operation: "removeMods", ids: toModIds(ids) }, options),
    /** Adds the mods that the shards enable to the install's list of downloads. */
    sync: (options?: Options) => this.#edit({ operation: "syncDownloads" }, options),
    /** `null` restores a default. */
    set: (id: ModId, values: JsonObject, options?: Options) =>
      this.#edit({ operation: "setModOptions", ids: toModIds(id), values: toValues(values) }, options),
    /** Saves a form of `mods.info`: as `set`, with the manifest's own names and values. */
    choose: (form: Pick<Info, "folder_name" | "locale">, choices: Choices, options?: Options) => {
      expect("the form", form, OBJECT);
      const ids = toModIds(form.folder_name);
      const request: Question = { operation: "chooseModOptions", ids, values: toValues(choices) };
      return this.#edit(request, { ...options, locale: form.locale });
    },
  };

  readonly world = {
    /** The level that each shard will get. */
    show: (options?: Options): Answer<ShardWorld> => this.#answer("showWorld", options),
    /** Changes settings where they take effect. */
    set: (values: JsonObject, options?: Options) =>
      this.#edit({ operation: "setWorld", values: toValues(values) }, options),
    /** Starts the settings afresh from a preset: in the one shard, or in those that have its location. */
    preset: (id: string, options?: Options) => this.#edit({ operation: "setWorldPreset", ids: [id] }, options),
    /** Everything for a settings form, from the install if there is one. */
    options: (options?: Options) => this.#ask({ operation: "worldOptions" }, options).result as WorldOptions,
  };

  #ask(request: Question, options?: Options, place = this.#place): Response {
    const attached = new Attachments();
    const server = { ...place, files: attached.addAll("the files", this.files) };
    return perform({ ...request, server }, attached, { ...this.#options, ...options });
  }

  #answer<Row>(operation: Operation, options?: Options): Answer<Row> {
    const { result, notes } = this.#ask({ operation }, options);
    return { rows: result as Row[], problems: notes.problems };
  }

  #edit(request: Question, options?: Options): Changes {
    const { attachments, notes } = this.#ask(request, options);
    const changes = Object.fromEntries(attachments.map((bytes, index) => [notes.paths[index] ?? "", bytes]));
    Object.assign(this.files, changes);
    return changes;
  }
}
