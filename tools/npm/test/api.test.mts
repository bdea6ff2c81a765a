import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import * as dstlua from "dstlua";
import { DstluaError, type Json, check, compile, info, listing, mods, patch, run, tree } from "dstlua";
import { DEEPEST } from "./deep.mjs";

const MANIFEST = `name = ChooseTranslationTable({ "Lantern", zh = "提灯" })
description, author, version, api_version = folder_name, "A", "1.0", 10
configuration_options = {
  { name = "radius", default = 8, options = { { description = "Near", data = 4 }, { description = "Far", data = 8 } } },
}`;

const bytes = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);

function failure(action: () => unknown): DstluaError {
  try {
    action();
  } catch (error) {
    assert.ok(error instanceof DstluaError && error instanceof Error, String(error));
    return error;
  }
  assert.fail("nothing was thrown");
}

test("run takes text, bytes and bytecode", async () => {
  await dstlua.init();
  const source = "name = ChooseTranslationTable({ 'Lantern', zh = '提灯' }) api_version = 10 at = folder_name";
  for (const input of [source, bytes(source), bytes(source).buffer, Buffer.from(source), compile(source)]) {
    assert.deepEqual(run(input), { name: "Lantern", api_version: 10, at: "mod" });
    assert.deepEqual(run(input, { locale: "zh", folderName: "a" }), { name: "提灯", api_version: 10, at: "a" });
  }
  assert.ok(compile(source, { strip: true }).length < compile(source).length);
  assert.equal(listing(compile(source)), listing(source));
  assert.match(listing(source), /"Lantern"/);
});

test("the text, the file's name or `as` chooses the profile", () => {
  const source = "has_pairs = pairs ~= nil";
  assert.deepEqual(run(source), { has_pairs: true });
  assert.deepEqual(run(`${source} -- api_version`), { has_pairs: true });
  assert.deepEqual(run(`${source} api_version = 10`), { has_pairs: false, api_version: 10 });
  assert.deepEqual(run(source, { fileName: "modinfo.lua" }), { has_pairs: false });
  assert.deepEqual(run(source, { fileName: "modinfo.lua", as: "lua" }), { has_pairs: true });
});

test("errors have a kind, a place and what was set before", () => {
  const syntax = failure(() => run("a = 1\nb = = 2"));
  assert.deepEqual([syntax.kind, syntax.line, syntax.column, syntax.partial], ["syntax", 2, 5, undefined]);
  const runtime = failure(() => run("a = 1\nb = c.d", { as: "modinfo" }));
  assert.deepEqual([runtime.kind, runtime.line, runtime.column, runtime.partial], ["runtime", 2, null, { a: 1 }]);
  assert.equal(failure(() => run(compile("return 1").slice(0, -1))).kind, "bytecode");
  assert.equal(failure(() => patch("return 1", { a: 1 })).kind, "refused");
});

test("each limit holds, and its error names the option", () => {
  const source = "local t = {} for i = 1, 1e5 do t[i] = {} end return t";
  for (const name of ["maxSource", "maxSteps", "maxMemory", "maxOutput"]) {
    const error = failure(() => run(source, { [name]: 20 }));
    assert.equal(error.kind, "limit");
    assert.ok(error.message.endsWith(`(${name})`), error.message);
    assert.equal((run(source, { [name]: Infinity }) as Json[]).length, 1e5);
  }
  assert.equal(run("return 1", { maxSource: 8 }), 1);
  assert.equal(failure(() => run(bytes("return 12"), { maxSource: 8 })).kind, "limit");
});

test("warnings and printed text reach their callbacks, which may call the package", () => {
  const heard: Json[] = [];
  const hear = (text: string): number => heard.push(run("return text", { set: { text } }));
  assert.deepEqual(run("print('hi', 1) local t = {} t.me = t return t", { onPrint: hear, onWarning: hear }), {
    me: null,
  });
  assert.equal(heard.length, 2);
  assert.equal(heard[0], "hi\t1\n");
  assert.match(JSON.stringify(heard[1]), /\bme\b/);
});

test("bad arguments are named", () => {
  const cyclic: Record<string, unknown> = {};
  cyclic.self = cyclic;
  const cases: [() => unknown, RegExp][] = [
    [() => run("", { folder_name: "a" } as never), /unknown option "folder_name".*folderName/],
    [() => run("", { locale: 1 } as never), /locale must be a string/],
    [() => run("", { as: "json" } as never), /unknown profile 'json'/],
    [() => run("", { maxSteps: -1 }), /maxSteps must be a whole number/],
    [() => run("", { maxMemory: NaN }), /maxMemory must be a whole number/],
    [() => run("", "zh" as never), /options must be a plain object/],
    [() => run(undefined as never), /source must be a string/],
    [() => patch("", { a: NaN }), /"a" in the patch must be/],
    [() => patch("", { a: new Map() } as never), /"a" in the patch must be/],
    [() => patch("", cyclic as never), /cannot be written as JSON/],
    [() => patch("", { a: "\ud800" }), /cannot pass this value/],
    [() => patch("", { admin: Number("76561198012345679") }), /"admin" in the patch must be in quotes/],
    [() => run("return '灯'", { encoding: "gbk" }), /pass the file's bytes/],
    [() => run("", { encoding: "klingon" }), /unknown encoding/],
    [() => mods.enable("", 2 ** 60), /id must be a string/],
  ];
  for (const [action, message] of cases) {
    assert.equal(failure(action).kind, "usage");
    assert.match(failure(action).message, message);
  }
});

test("__proto__ is just a key, in and out", () => {
  const value = JSON.parse('{"__proto__":{"polluted":true}}') as dstlua.JsonObject;
  assert.deepEqual(run("return { __proto__ = { polluted = true } }"), value);
  assert.deepEqual(run("return given", { set: { given: value } }), value);
  assert.deepEqual(run(patch("return {}", value)), value);
});

test("text that is not Unicode becomes U+FFFD", () => {
  assert.equal(run("return '\ud800' .. locale", { locale: "\udc00" }), "\ufffd\ufffd");
  assert.equal(run("return '\\255'"), "\ufffd");
});

test("`encoding` reads and writes an old file's text", () => {
  const file = (name: string): Buffer => Buffer.from(`return { name = "${name}" }`, "latin1");
  const warnings: string[] = [];
  run(file("\xb5\xc6"), { onWarning: (message) => warnings.push(message) });
  assert.match(warnings.join(), /encoding/);
  assert.doesNotMatch(warnings.join(), /--/);
  assert.deepEqual(run(file("\xb5\xc6"), { encoding: "gbk" }), { name: "灯" });
  assert.equal(patch("return { name = 1 }", { name: "灯" }, { encoding: "gbk" }), 'return { name = "\\181\\198" }');
});

test("the clock is the host's", () => {
  assert.ok(Math.abs(Number(run("return os.time()")) - Date.now() / 1000) < 60);
});

test("a server answers for its files, and remembers its edits", () => {
  const server = new dstlua.Server(
    {
      "Camp/cluster.ini": "[GAMEPLAY]\ngame_mode = survival",
      "Camp/Master/server.ini": "[SHARD]\nis_master = true",
      "dst/mods/workshop-7/modinfo.lua": MANIFEST,
    },
    { path: "Camp", game: "dst" },
  );
  assert.deepEqual(Object.keys(server.mods.enable(7)), [
    "Camp/Master/modoverrides.lua",
    "dst/mods/dedicated_server_mods_setup.lua",
  ]);
  server.mods.set(7, { radius: 4 });
  assert.equal(server.mods.list().rows[0]?.options?.[0]?.value, 4);
  const form = server.mods.info(7, { locale: "zh" });
  server.mods.choose(form, { 0: 1 });
  const [installed] = server.mods.installed().rows;
  assert.deepEqual(
    [form.name, installed?.manifest, installed?.options?.[0]?.value],
    ["提灯", "dst/mods/workshop-7/modinfo.lua", form.configuration_options[0]?.options[1]?.data],
  );
  server.world.set({ day: "longday" });
  assert.equal(server.world.show().rows[0]?.overrides.day, "longday");
  assert.deepEqual(server.check(), []);

  server.files["Camp/Master/modoverrides.lua"] = "return {";
  const error = failure(() => server.mods.disable(7));
  assert.deepEqual([error.kind, error.path], ["syntax", "Camp/Master/modoverrides.lua"]);
});

test("info and check read a manifest as the game does", () => {
  const found = info(MANIFEST, { locale: "zh", folderName: "workshop-7" });
  assert.deepEqual([found.loads, found.name, found.workshop_id], [true, "提灯", "7"]);
  assert.equal(found.configuration_options[0]?.default_index, 1);
  // This line compiles only if the generated types let `data` be a number.
  assert.equal(found.configuration_options[0].options[0]?.data, 4 satisfies dstlua.Choice["data"]);
  assert.equal(info("name = = 1").loads, false);
  assert.deepEqual(check(MANIFEST), []);

  const overrides = "return { [7] = { enabled = true, configuration_options = { radios = 4 } } }";
  const installed = { fileName: "modoverrides.lua", mods: { "workshop-7": MANIFEST } };
  assert.match(check(overrides, installed)[0]?.message ?? "", /did you mean "radius"/);
  assert.equal(mods.list(overrides, installed)[0]?.name, "Lantern");
  assert.equal(mods.list(overrides, { mods: {} })[0]?.installed, false);
});

test("edits keep the rest of the file, and the type that they were given", () => {
  const file = (enabled: boolean): string => `\ufeffreturn {\r\n  [7] = { enabled = ${String(enabled)} }, -- 灯\r\n}`;
  assert.equal(mods.enable(file(false), 7) satisfies string, file(true));
  assert.deepEqual(mods.disable(bytes(file(true)), ["workshop-7"]) satisfies Uint8Array, bytes(file(false)));
  assert.deepEqual(mods.list(mods.remove(file(true), "7")), []);
  assert.deepEqual(run(mods.set(file(true), 7, { radius: 4 })), [
    ...Array<null>(6).fill(null),
    { enabled: true, configuration_options: { radius: 4 } },
  ]);
  const legacy = (day: string): Buffer => Buffer.from(`return { day = "${day}" } -- \xb5\xc6`, "latin1");
  assert.deepEqual(Buffer.from(patch(legacy("short"), { day: "long" })), legacy("long"));
});

test("a choice is written as the manifest has it, where JSON would change it", () => {
  const manifest = `configuration_options = {
    { name = "\\181\\198", default = 0, options = { { description = "", data = 0 }, { description = "", data = 1/0 } } },
    { name = "at", default = 0, options = { { description = "", data = { [10] = "a" } } } } }`;
  const file = mods.choose("", 7, manifest, { 0: 1, 1: 0 });
  const probe = `local o = (function() ${file} end)()["workshop-7"].configuration_options
    return o["\\181\\198"] == 1/0 and o.at[10] == "a" and o.at["10"] == nil`;
  assert.equal(run(probe), true);
  assert.doesNotMatch(mods.choose(file, 7, manifest, { 1: null }), /\bat\b/);
  assert.match(failure(() => mods.choose(file, 7, manifest, { 1: 1 })).message, /no choice 1 in row 1/);
});

test("the tree holds every byte, also of a broken file", () => {
  const textOf = (element: dstlua.SyntaxNode | dstlua.SyntaxToken): string =>
    "text" in element ? element.text : element.children.map(textOf).join("");
  const { root, errors } = tree(`${MANIFEST}\nx = `);
  assert.equal(textOf(root), `${MANIFEST}\nx = `);
  assert.equal(errors[0]?.line, 6);
});

test("the stacks hold the deepest input", () => {
  assert.deepEqual(run(DEEPEST), [true, true, true, true]);
  const nested = (depth: number): string => `return ${"{".repeat(depth)}${"}".repeat(depth)}`;
  assert.equal(JSON.stringify(run(nested(190))), "[".repeat(190) + "]".repeat(190));
  assert.equal(failure(() => run(nested(1e5))).kind, "syntax");
  assert.notDeepEqual(tree(nested(1e5)).errors, []);
});

test("calls work again after the module is stopped halfway", () => {
  // Calling with ever more of JavaScript's stack to spare stops the module at many different points.
  const source = `return ${"(".repeat(190)}1${")".repeat(190)}`;
  let crashes = 0;
  function withLittleStack(): Json {
    try {
      return withLittleStack();
    } catch (error) {
      if (error instanceof DstluaError && error.kind === "crash") crashes += 1;
      return run(source);
    }
  }
  assert.equal(withLittleStack(), 1);
  assert.ok(crashes > 0);
  assert.deepEqual(run(DEEPEST), [true, true, true, true]);
});

test("calls work again after memory runs out", () => {
  const source = "local t = {} for i = 1, 9 do t[i] = ('x'):rep(2^29 + i) end";
  assert.match(failure(() => run(source, { maxMemory: Infinity, maxSteps: Infinity })).message, /memory/);
  assert.equal(run("return 1"), 1);
});

test("the module is under 760 KB gzipped", () => {
  const size = gzipSync(readFileSync("node_modules/dstlua/dist/dstlua.wasm")).length;
  assert.ok(size < 760_000, `${String(size)} bytes`);
});
