/** Writes the TypeScript types of the JSON Schemas in `spec/schemas` to `generated/`. */

import { readFile, writeFile } from "node:fs/promises";
import { type JSONSchema, compile } from "json-schema-to-typescript";

const SCHEMAS = ["request", "options", "notes", "info", "problems", "mod-list", "worlds", "world-options", "saves"];
const HEADER = 'import type { Json } from "../src/types.js";';

/** Left alone, the generator reads a schema that allows any value as an object, and copies what `$ref` names. */
function refine(key: string, value: unknown): unknown {
  if (key === "additionalProperties" && value === true) return { tsType: "Json" };
  if (typeof value !== "object" || value === null || key === "properties") return value;
  if ("$ref" in value) return { $ref: value.$ref };
  return Object.keys(value).filter((name) => name !== "default").join() === "description" ? { ...value, tsType: "Json" } : value;
}

for (const name of SCHEMAS) {
  const schema = JSON.parse(await readFile(`../../spec/schemas/${name}.json`, "utf8"), refine) as JSONSchema;
  const types = await compile(schema, name, { additionalProperties: false, bannerComment: HEADER });
  await writeFile(`generated/${name}.ts`, types);
}
