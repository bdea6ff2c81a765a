/** The panel of forms: those that the open files have. */

import { computed } from "@preact/signals";
import { useMemo, useState } from "preact/hooks";
import { report } from "../answers.js";
import { clustersIn, isUnder, labelOf, visiblePaths } from "../layout.js";
import { select, work } from "../state.js";
import type { Report } from "../worker/report.js";
import { Manifest } from "./manifest.js";
import { ModList } from "./mods.js";
import { Saves } from "./saves.js";
import { Menu, Tabs } from "./widgets.js";
import { Worlds } from "./world.js";

const workId = computed(() => work.value.id);

function Scope({ shards = [] }: Report) {
  const { originals, files, cluster, shard, shown } = work.value;
  const clusters = useMemo(() => clustersIn(originals).map((path) => [path, labelOf(path)] as const), [originals]);
  const items = [["", "All shards"] as const, ...shards.map(({ path, shard }) => [path, shard] as const)];
  const moveTo = (cluster: string, shard: string): void => {
    const first = visiblePaths(files).find((path) => isUnder(path, shard || cluster));
    select({ cluster, shard, shown: first ?? shown });
  };
  return (
    <span class="actions">
      {clusters.length > 1 && (
        <Menu label="Cluster" value={cluster} items={clusters} onChange={(it) => moveTo(it, "")} />
      )}
      {shards.length > 1 && <Menu label="Shard" value={shard} items={items} onChange={(it) => moveTo(cluster, it)} />}
    </span>
  );
}

function Panel({ report }: { report: Report }) {
  const { lone, mods, worlds, saves } = report;
  const forms = {
    "This mod": lone && <Manifest key={report.shown} mod={lone} hasServer={!!mods} />,
    Mods: mods && <ModList mods={mods} />,
    World: worlds && <Worlds worlds={worlds} />,
    Saves: !!saves?.length && <Saves saves={saves} />,
  };
  const names = (Object.keys(forms) as (keyof typeof forms)[]).filter((name) => forms[name]);
  const [wanted, setWanted] = useState<keyof typeof forms>();
  const current = names.find((name) => name === wanted) ?? names[0];
  return (
    <>
      <div class="bar">
        <Tabs label="Form" names={names} current={current} onChange={setWanted} />
        <Scope {...report} />
      </div>
      {current ? forms[current] : <p class="empty">This file has no form. See Problems and JSON.</p>}
    </>
  );
}

export function Forms() {
  return (
    <section id="forms" aria-label="Settings">
      {report.value && <Panel key={workId.value} report={report.value} />}
    </section>
  );
}
