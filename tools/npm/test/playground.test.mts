import assert from "node:assert/strict";
import { join } from "node:path";
import { compile, run } from "dstlua";
import { unzipSync, zipSync } from "fflate";
import { onDisk, onPlayground } from "./playground.mjs";

const manifestWith = (rows: string, name = '"Torch"'): string => `name = ${name}
description, author, version, api_version = "", "A", "1", 10
configuration_options = { ${rows} }`;

const row = (name: string, high = "2", more = "default = 1"): string => `{ name = "${name}", ${more},
  options = { { description = "Low", data = 1 }, { description = "High", data = ${high}, hover = "It burns." } } },`;

const TORCH = manifestWith(row("heat") + row("smoke"));
const OVERRIDES = `-- mine\r
return {\r
  ["workshop-7"]={ configuration_options={ ["heat"]=1 }, enabled=true }, -- keep\r
  ["workshop-8"]={ configuration_options={ size=3 }, enabled=true }\r
}`;
const worldgen = (preset: string, day = "default"): string =>
  `return { override_enabled = true, preset = "${preset}", overrides = { day = "${day}" } } -- mine`;
const CLUSTER = {
  "Camp/cluster.ini": "[NETWORK]\ncluster_password = hush-hush",
  "Camp/cluster_token.txt": "hush-hush",
  "Camp/Master/server.ini": "[SHARD]\nis_master = true",
  "Camp/Master/modoverrides.lua": OVERRIDES,
  "Camp/Master/worldgenoverride.lua": worldgen("SURVIVAL_TOGETHER"),
  "Camp/Master/save/shardindex": 'return { session_id = "AB", server = { password = "hush-hush" } }',
  "Camp/Master/save/session/AB/0000000002": "return {}",
  "Camp/Master/save/session/AB/0000000002.meta": 'return { clock = { cycles = 40 }, seasons = { season = "spring" } }',
  "Camp/Caves/server.ini": "[SHARD]\nis_master = false",
  "Camp/Caves/modoverrides.lua": OVERRIDES,
  "Camp/Caves/worldgenoverride.lua": worldgen("DST_CAVE"),
};
const SETUP = "mods/dedicated_server_mods_setup.lua";
const MODS = { "mods/workshop-7/modinfo.lua": TORCH, [SETUP]: 'ServerModSetup("7")\n' };

const zipped = (files: Record<string, string>): Uint8Array =>
  zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])));
const unzipped = (zip: Buffer): Record<string, string> =>
  Object.fromEntries(Object.entries(unzipSync(zip)).map(([path, bytes]) => [path, Buffer.from(bytes).toString()]));

onPlayground("gives back a modoverrides.lua with only the user's changes", async (it) => {
  await it.open({ "modoverrides (1).lua": OVERRIDES });
  assert.deepEqual(await it.page.locator(".mod b").allInnerTexts(), ["workshop-7", "workshop-8"]);
  assert.equal(await it.field("World").count(), 0);
  await it.button(/^workshop-8/).click();
  await it.field("size").fill("5");
  await it.field("size").press("Enter");
  await it.field("Enable workshop-8").press("Space");
  await it.button(/^workshop-7/).click();
  await it.settled();
  await it.open({ "modinfo.lua": TORCH }, "Add its modinfo.lua…");
  await it.choose("heat", "High");
  await it.typeAtStart("-- typed\n");
  const edited = OVERRIDES.replace("]=1", "]=2").replace("3 }, enabled=true", "5 }, enabled=false");
  assert.equal((await it.download()).toString(), `-- typed\r\n${edited}`);
  await it.shows("#status", "No problems");
  await it.field("Changes").check();
  await it.shows(".cm-deletedChunk", '["heat"]=1');
});

onPlayground("edits a dropped cluster with its mods, and shows none of its secrets", async (it) => {
  await it.drop({ ...CLUSTER, ...MODS });
  await it.shows("#problems", /workshop-8.*Camp\/Master\/modoverrides.lua, line 4/);
  await it.button(/^Torch/).click();
  await it.choose("heat", "High");
  await it.field("Mod to add").fill("https://steamcommunity.com/sharedfiles/filedetails/?id=9");
  await it.button("Add a mod").click();
  await it.field("World").check();
  await it.field("Find a setting").fill("day");
  await it.choose("Day", "longday");
  const changed = unzipped(await it.download());
  assert.equal(Object.keys(changed).length, 4);
  assert.match(changed["Camp/Caves/modoverrides.lua"] ?? "", /^-- mine.*"heat"]=2.*-- keep.*workshop-9/s);
  assert.equal(changed["Camp/Master/modoverrides.lua"], changed["Camp/Caves/modoverrides.lua"]);
  assert.equal(changed["Camp/Master/worldgenoverride.lua"], worldgen("SURVIVAL_TOGETHER", "longday"));
  assert.equal(changed[SETUP], 'ServerModSetup("7")\nServerModSetup("9")\n');
  await it.field("Saves").check();
  await it.shows("tr", /Master.*41.*spring/);
  assert.doesNotMatch(await it.page.content(), /hush|cluster\.ini|token\.txt|shardindex/);
  await it.open({ "cluster.ini": CLUSTER["Camp/cluster.ini"], "cluster_token.txt": "hush-hush" });
  assert.doesNotMatch(await it.page.content(), /hush/);
});

onPlayground("edits one shard of a zipped cluster, and makes up no list of downloads", async (it) => {
  await it.open({ "Camp.zip": zipped(CLUSTER) });
  const mods = join(await onDisk({ "mods/workshop-7/modinfo.lua": TORCH }), "mods");
  await it.button("Add that folder…").locator("+ input").setInputFiles(mods);
  await it.choose("Shard", "Caves");
  await it.button(/^Torch/).click();
  await it.button("Remove this mod").click();
  await it.field("Mod to add").fill("9");
  await it.field("Mod to add").press("Enter");
  assert.doesNotMatch((await it.download("Download 1 changed file")).toString(), /workshop-7/);
  await it.choose("Shard", "All shards");
  await it.shows(".mod", /Torch.*Only in Master/);
});

onPlayground("takes a cluster's contents and a mod's folder, dropped side by side", async (it) => {
  const contents = Object.entries(CLUSTER).map(([path, text]) => [path.replace("Camp/", ""), text] as const);
  await it.drop({ ...Object.fromEntries(contents), "workshop-7/modinfo.lua": TORCH });
  await it.field("Enable Torch").click();
  assert.deepEqual(Object.keys(unzipped(await it.download())), ["Master/modoverrides.lua", "Caves/modoverrides.lua"]);
});

onPlayground("takes a world's file, pasted too, a mod's zip, a save and bytecode", async (it) => {
  await it.pasteOverAll(worldgen("SURVIVAL_TOGETHER"));
  await it.field("Find a setting").fill("day");
  await it.choose("Day", "longday");
  assert.equal((await it.download()).toString(), worldgen("SURVIVAL_TOGETHER", "longday"));
  await it.open({ "workshop-7.zip": zipped({ "modinfo.lua": TORCH, "modmain.lua": "" }) });
  await it.shows("#entry", '["workshop-7"]');
  await it.open({ "cut.zip": zipped({ "modinfo.lua": TORCH }).slice(0, 40) });
  await it.shows("#problems .error", "cannot read this zip");
  await it.open({ "torch.luac": compile(manifestWith("", '"Compiled"')) });
  await it.shows("h3", "Compiled");
  await it.open({ "0000000002.meta": "return { clock = { cycles = 40 } }\0" });
  await it.field("JSON").check();
  await it.shows("#inspector", '"cycles": 40');
});

onPlayground("asks for the id, writes no defaults, and adds the mod to the user's own file", async (it) => {
  await it.open({ "modinfo.lua": TORCH });
  await it.choose("heat", "High");
  assert.doesNotMatch(await it.page.locator("#entry").innerText(), /return/);
  await it.field("Workshop id").fill("9");
  const entry = { "workshop-9": { enabled: true, configuration_options: { heat: 2 } } };
  assert.deepEqual(run(await it.download("Download modoverrides.lua")), entry);
  await it.open({ "modoverrides.lua": OVERRIDES }, "Add to my modoverrides.lua…");
  assert.deepEqual(run(await it.download()), { ...(run(OVERRIDES) as object), ...entry });
});

onPlayground("forgets the id and the choices when another mod is pasted", async (it) => {
  await it.pasteOverAll(TORCH);
  await it.field("Workshop id").fill("9");
  await it.choose("heat", "High");
  await it.pasteOverAll(manifestWith(row("heat"), '"Candle"'));
  await it.shows("h3", "Candle");
  assert.deepEqual([await it.field("Workshop id").inputValue(), await it.chosen("heat")], ["", "Low (default)"]);
});

onPlayground("follows the locale and keeps a choice whose row moves, by keyboard too", async (it) => {
  const rows = `locale == "zh" and { name = "", label = "火", default = 0, options = { { description = "", data = 0 } } }
    or ${row("smoke")} ${row("light")} ${row("heat")}`;
  const swap = 'local o = configuration_options if locale == "zh" then o[2], o[3] = o[3], o[2] end';
  const source = manifestWith(rows, 'ChooseTranslationTable({ "<img src=x> Torch", zh = "火把" })');
  await it.open({ "modinfo.lua": `${source}\n${swap}` });
  await it.shows("h3", "<img src=x> Torch");
  await it.field("heat").press("ArrowDown");
  await it.shows(".help", "It burns.");
  await it.choose("Locale", "简体中文");
  await it.shows("h4", "火");
  assert.deepEqual([await it.chosen("heat"), await it.chosen("light")], ["High", "Low (default)"]);
  await it.button("Unset heat").press("Enter");
  await it.settled();
  assert.equal(await it.chosen("heat"), "Low (default)");
});

onPlayground("copies by its button, and by the keyboard", async (it) => {
  await it.open({ "modinfo.lua": TORCH });
  const byButton = async (): Promise<void> => {
    await it.button("Copy modinfo.lua").press("Enter");
    await it.shows("#notice", "Copied");
  };
  assert.equal(await it.copied(byButton), TORCH);
  await it.field("Workshop id").fill("9");
  await it.shows("#entry", "workshop-9");
  const byKeyboard = async (): Promise<void> => {
    for (const key of ["Tab", "Control+a", "Control+c"]) await it.page.keyboard.press(key);
  };
  assert.deepEqual(run(await it.copied(byKeyboard)), { "workshop-9": { enabled: true } });
});

onPlayground("keeps typed work through Back and Reload, and warns before it is left", async (it) => {
  const dialogs: string[] = [];
  it.page.on("dialog", (dialog) => void dialog.accept().then(() => dialogs.push(dialog.type())));
  await it.open({ "modinfo.lua": TORCH });
  await it.typeAtStart("-- typed\n");
  await it.page.goto(`${it.page.url()}style.css`);
  for (const comeBack of [() => it.page.goBack(), () => it.page.reload()]) {
    await comeBack();
    await it.shows("h3", "Torch");
    await it.shows("#source", "-- typed");
  }
  assert.equal(dialogs[0], "beforeunload");
});

onPlayground("can undo an Open and a drop that replaced typed work", async (it) => {
  await it.typeAtStart("-- typed\n");
  for (const replace of [it.open.bind(it), it.drop.bind(it)]) {
    await replace({ "modinfo.lua": TORCH });
    await it.shows("#notice", "Undo brings them back");
    await it.button("Undo").click();
    await it.shows("#source", "-- typed");
    await it.shows(".mod", "Lantern");
  }
  await it.button("Redo").click();
  await it.shows("h3", "Torch");
});

onPlayground("passes bytes, so that UTF-16 is named and GBK survives", async (it) => {
  await it.open({ "modinfo.lua": Buffer.from(`\ufeff${TORCH}`, "utf16le") });
  await it.shows("#problems .error", "UTF-16");
  const gbk = (text: string): Buffer => Buffer.from(text.replace('"heat"', '"\xb5\xc6"'), "latin1");
  await it.open({ "modinfo.lua": gbk(TORCH) });
  await it.shows("#problems .warning", "not valid UTF-8");
  await it.page.locator(".field select").first().selectOption("High");
  await it.field("Workshop id").fill("9");
  assert.match(JSON.stringify(run(await it.download("Download modoverrides.lua"), { encoding: "gbk" })), /"灯":2/);

  await it.open({ "modoverrides.lua": gbk(OVERRIDES) });
  await it.typeAtStart("-- would damage it\n");
  await it.choose("Encoding", "GBK");
  await it.shows("#source", '["灯"]=1');
  await it.field("Enable workshop-7").click();
  assert.deepEqual(await it.download(), gbk(OVERRIDES.replace("true", "false")));
});

onPlayground("writes values that JSON cannot carry as the manifest has them", async (it) => {
  await it.open({ "modinfo.lua": manifestWith(row("far", "1/0") + row("at", '{ [10] = "a" }')) });
  await it.field("Workshop id").fill("9");
  await it.choose("far", "High");
  await it.choose("at", "High");
  const entry = (await it.download("Download modoverrides.lua")).toString();
  const probe = `local o = (function() ${entry} end)()["workshop-9"].configuration_options
    return o.far == 1/0 and o.at[10] == "a"`;
  assert.equal(run(probe), true);
});

onPlayground("says when a part of itself does not load, and blames no file", async (it) => {
  for (const part of ["worker.js", "dstlua.wasm", "page.js"]) {
    await it.page.context().route(`**/${part}`, (route) => route.fulfill({ status: 404 }));
    await it.page.reload();
    await it.shows("body", part === "page.js" ? "script has not loaded" : new RegExp(`not at fault.*${part}`));
    assert.doesNotMatch(await it.page.locator("body").innerText(), /Checking|error\b.*modoverrides/);
    await it.page.context().unrouteAll();
  }
});

onPlayground("explains client-only rows and a default that is no choice", async (it) => {
  await it.open({
    "modinfo.lua": manifestWith(row("heat", "2", "default = 5") + row("hud", "2", "default = 1, client = true")),
  });
  assert.equal(await it.chosen("heat"), "5 (default, not a choice)");
  await it.shows("#forms", /Each player sets.*hud/);
});

onPlayground("marks problems in the text, and outlasts an endless loop", async (it) => {
  await it.open({ "modinfo.lua": `${TORCH}\nx = = 1` });
  await it.shows(".cm-lintRange-error", "=");
  await it.button(/line 6/).click();
  await it.page.keyboard.press("Delete");
  await it.shows("#status", "No problems");
  await it.typeAtStart("while true do end\n");
  await it.shows("#problems .error", /limit of \d+ steps.*line 1/);
});

onPlayground("shows all of a long text, draws only what is in view, and opens at the top", async (it) => {
  const line = 'rows[#rows + 1] = { "a line that is long enough to be cut", locale }\n';
  const long = `${TORCH}\nrows = {}\n${line.repeat(8000)}`;
  await it.open({ "modinfo.lua": `${long}last = "the very end"` });
  // Laying out every line at each key is what makes typing slow.
  assert.ok((await it.field("Source").innerText()).length < long.length / 20);
  for (const view of ["JSON", "Bytecode"]) {
    await it.page.getByRole("radio", { name: view }).check();
    await it.page.getByRole("textbox", { name: view }).press("Control+End");
    await it.shows("#inspector .cm-line", "the very end");
    assert.ok(await it.page.locator("#inspector .cm-scroller").evaluate((it) => it.scrollWidth === it.clientWidth));
  }
  await it.field("Source").press("Control+End");
  await it.shows("#source", "the very end");
  await it.open({ "modinfo.lua": long.replace("Torch", "Candle") });
  await it.shows("#source", "Candle");
  const scrollers = it.page.locator(".cm-scroller, .body");
  assert.ok(await scrollers.evaluateAll((all) => all.every(({ scrollTop }) => scrollTop === 0)));
});

onPlayground("selects the source of a node in the tree", async (it) => {
  await it.open({ "modinfo.lua": `-- 火\n${TORCH}`.replaceAll("\n", "\r\n") });
  await it.field("Tree").check();
  await it.page.locator("summary", { hasText: "Assignment description, author" }).click();
  assert.equal(await it.copied(() => it.field("Source").press("Control+c")), TORCH.split("\n")[1]);
});

onPlayground("fits a phone, with the whole id in view and controls for fingers", async (it) => {
  await it.page.setViewportSize({ width: 360, height: 740 });
  const fits = async (): Promise<void> => {
    await it.settled();
    const misfits = await it.page.locator("button:visible, select:visible, input:visible").evaluateAll((controls) =>
      controls.flatMap((control) => {
        const { height, right } = control.getBoundingClientRect();
        const isCut = control instanceof HTMLInputElement && control.scrollWidth > control.clientWidth;
        return height < 44 || right > 350 || isCut ? control.outerHTML : [];
      }),
    );
    assert.deepEqual(misfits, []);
  };
  await fits();
  await it.open({ "modinfo.lua": TORCH });
  await it.field("Workshop id").fill("workshop-1234567890123456789");
  await fits();
});
