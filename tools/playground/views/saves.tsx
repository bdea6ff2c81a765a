import type { Snapshot } from "dstlua";

const COLUMNS = { shard: "Shard", snapshot: "Snapshot", day: "Day", phase: "Phase", season: "Season" };

export function Saves({ saves }: { saves: Snapshot[] }) {
  const keys = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];
  return (
    <div class="body">
      <table>
        <thead>
          <tr>
            {keys.map((key) => (
              <th key={key}>{COLUMNS[key]}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {saves.map((save) => (
            <tr key={save.path}>
              {keys.map((key) => (
                <td key={key}>{save[key] ?? "–"}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
