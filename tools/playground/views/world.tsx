/** Each shard's world settings. */

import { useState } from "preact/hooks";
import { edit } from "../actions.js";
import { LOOSE } from "../layout.js";
import type { Field } from "../worker/fields.js";
import type { World } from "../worker/world.js";
import { Fields } from "./field.js";
import { Fold } from "./widgets.js";

const PARTS = [
  { isWorldgen: false, title: "Settings, at the next start" },
  { isWorldgen: true, title: "Generation, for a new world only" },
];

function Shard({ world: { path, shard, location, preset, groups }, filter }: { world: World; filter: string }) {
  const choose = ({ name, choices }: Field, choice: number | null): void => {
    edit({ kind: "world", paths: [path], values: { [name]: choices[choice ?? -1]?.data ?? null } });
  };
  const matches = ({ name, label }: Field): boolean => `${name} ${label}`.toLowerCase().includes(filter);
  const show = ({ label, fields }: World["groups"][number]) => {
    const count = fields.filter(({ isDefault }) => !isDefault).length;
    const title = (
      <>
        {label} {count > 0 && <span class="help">{count} not default</span>}
      </>
    );
    return (
      <Fold key={`${label} ${filter}`} title={title} isOpen={filter !== ""}>
        {() => <Fields fields={fields.filter(matches)} onChoose={choose} />}
      </Fold>
    );
  };
  const parts = PARTS.map(({ isWorldgen, title }) => {
    const found = groups.filter((group) => group.isWorldgen === isWorldgen && group.fields.some(matches));
    return (
      found.length > 0 && (
        <div key={title}>
          <h4>{title}</h4>
          {found.map(show)}
        </div>
      )
    );
  });
  return (
    <div class="world" role="group" aria-label={shard}>
      <h3>{path === LOOSE.shard ? "World" : shard}</h3>
      <p class="help">{[location, preset].filter(Boolean).join(" · ")}</p>
      {parts.some(Boolean) ? parts : <p class="empty">No setting matches.</p>}
    </div>
  );
}

export function Worlds({ worlds }: { worlds: World[] }) {
  const [filter, setFilter] = useState("");
  return (
    <>
      <div class="body">
        <input
          type="search"
          aria-label="Find a setting"
          placeholder="Find a setting"
          onInput={(event) => setFilter(event.currentTarget.value.trim().toLowerCase())}
        />
        {worlds.map((world) => (
          <Shard key={world.path} world={world} filter={filter} />
        ))}
      </div>
      <footer class="help">
        Stop the server before you replace its files: it rewrites worldgenoverride.lua as it saves.
      </footer>
    </>
  );
}
