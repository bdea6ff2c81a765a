/** A shard's world settings, grouped as in the game's menu. */

import type { ShardWorld, WorldOptions } from "dstlua";
import { LOOSE } from "../layout.js";
import { type Field, fieldOf, isSame } from "./fields.js";

export interface World extends Pick<ShardWorld, "path" | "shard" | "location" | "preset"> {
  groups: { label: string; isWorldgen: boolean; fields: Field[] }[];
}

/** Without an install there are no labels, only names. */
const readable = (label: string): string => label.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

export function worldOf(world: ShardWorld, { options }: WorldOptions): World {
  const { path, shard, preset, overrides } = world;
  const location = world.location ?? "forest";
  // Nothing says what shard a lone file is from, and caves are seldom the master.
  const isMaster = path === LOOSE.shard ? location !== "cave" : world.is_master;
  const groups = new Map<string, World["groups"][number]>();
  for (const [position, option] of options.entries()) {
    if (!option.locations.includes(location) || (option.master_only && !isMaster)) continue;
    const choices = option.options.filter(({ locations }) => locations.includes(location));
    const usual = option.defaults[location] ?? option.default;
    const index = choices.findIndex(({ data }) => isSame(data, usual));
    const row = { ...option, label: readable(option.label), options: choices, default: usual, default_index: index };
    const key = `${String(option.worldgen)} ${option.group}`;
    const group = groups.get(key) ?? { label: readable(option.group_label), isWorldgen: option.worldgen, fields: [] };
    groups.set(key, group);
    group.fields.push(fieldOf(row, position, option.name, { value: overrides[option.name] ?? usual }));
  }
  return { path, shard, location, preset, groups: [...groups.values()] };
}
