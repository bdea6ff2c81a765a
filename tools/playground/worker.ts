/** Runs the manifest off the page's thread. Each request gets one answer, in order. */

import * as dstlua from "dstlua";

export interface Manifest {
  source: string;
  locale: string;
  folderName: string;
}

export type Problem = Pick<dstlua.Diagnostic, "severity" | "message" | "line">;

export interface Analysis {
  problems: Problem[];
  info: dstlua.Info | undefined;
  json: string;
}

const MAX_TEXT = 300_000;

function shortened(text: string): string {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}\n… (the rest is not shown)` : text;
}

function optionsFor({ locale, folderName }: Manifest): dstlua.Options {
  return { fileName: "modinfo.lua", locale, folderName };
}

/** As in the game, what a manifest set before it failed still counts. */
function globalsOf(manifest: Manifest, onWarning: (message: string) => void): dstlua.Json | undefined {
  try {
    return dstlua.run(manifest.source, { ...optionsFor(manifest), onWarning });
  } catch (error) {
    if (error instanceof dstlua.DstluaError && ["syntax", "runtime"].includes(error.kind)) return error.partial;
    throw error;
  }
}

/** Edits follow the layout that they find, so this has a line for each field. */
function emptyEntry(folderName: string): string {
  const fields = "{\n    enabled = true,\n    configuration_options = {\n    },\n  }";
  return dstlua.mods.enable("", folderName).replace(/\{ enabled = true \}(?=,\s*\}\s*$)/, fields);
}

const services = {
  analyse(manifest: Manifest): Analysis {
    const problems: Problem[] = [];
    const globals = globalsOf(manifest, (message) => problems.push({ severity: "warning", message, line: null }));
    return {
      problems: [...dstlua.check(manifest.source, optionsFor(manifest)), ...problems],
      info: dstlua.info(manifest.source, optionsFor(manifest)),
      json: globals === undefined ? "" : shortened(JSON.stringify(globals, null, 2)),
    };
  },
  tree: (manifest: Manifest) => dstlua.tree(manifest.source, optionsFor(manifest)),
  listing: (manifest: Manifest) => shortened(dstlua.listing(manifest.source, optionsFor(manifest))),
  entry: ({ folderName, values }: { folderName: string; values: dstlua.JsonObject }) =>
    shortened(dstlua.mods.set(emptyEntry(folderName), folderName, values)),
};

export type Services = typeof services;
export type Answer<Value> = { value: Value } | { problem: Problem };

async function answer(name: keyof Services, argument: unknown): Promise<Answer<unknown>> {
  try {
    await dstlua.init();
    return { value: (services[name] as (argument: unknown) => unknown)(argument) };
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    return { problem: { severity: "error", message, line: error instanceof dstlua.DstluaError ? error.line : null } };
  }
}

addEventListener("message", ({ data }: MessageEvent<Parameters<typeof answer>>) => {
  void answer(...data).then((reply) => {
    postMessage(reply);
  });
});
