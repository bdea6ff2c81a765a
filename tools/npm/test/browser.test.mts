import assert from "node:assert/strict";
import { cp, writeFile } from "node:fs/promises";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { build, createServer } from "vite";
import { LOOPBACK, serve, visit } from "./chromium.mjs";
import { DEEPEST } from "./deep.mjs";

const showsResult = (address: string): Promise<void> =>
  visit(address, (page) => page.getByText('["zh",42]').waitFor());

test("the package works in Vite's development server", async () => {
  const server = await (await createServer({ root: "app", server: LOOPBACK, logLevel: "warn" })).listen();
  await showsResult(server.resolvedUrls?.local[0] ?? "").finally(() => server.close());
});

test("the package works in Vite's build", async () => {
  await build({ root: "app", logLevel: "warn" });
  await serve("app/dist", showsResult);
});

test("the package works as a plain module, and a worker's stack holds the deepest input", async () => {
  await cp("node_modules/dstlua/dist", "plain", { recursive: true });
  await writeFile(
    "plain/worker.js",
    `import { init, run } from "./browser.mjs";
     const seen = [];
     try { run("") } catch (error) { seen.push(error.kind) }
     await init("missing.wasm").catch((error) => seen.push(error.message));
     await init();
     try { seen.push(run(${JSON.stringify(DEEPEST)})) } catch (error) { seen.push(error.message) }
     postMessage(JSON.stringify(seen));`,
  );
  const script = `new Worker("worker.js", { type: "module" }).onmessage = ({ data }) => document.write(data)`;
  await writeFile("plain/index.html", `<script>${script}</script>`);
  await serve("plain", (address) =>
    visit(address, async (page) => {
      assert.deepEqual(JSON.parse(await page.getByText("[").innerText()), [
        "usage",
        "dstlua cannot load missing.wasm: Error: status 404",
        [true, true, true, true],
      ]);
    }),
  );
});

const MANIFEST = `name = ChooseTranslationTable({ "<img src=x> Torch", zh = "火把" })
description, author, version, api_version = "", "A", "1", 10
configuration_options = {
  { name = "", label = "Flame", default = 0, options = { { description = "", data = 0 } } },
  { name = "heat", label = ChooseTranslationTable({ "Heat", zh = "热量" }), hover = "How hot.", default = 1,
    options = { { description = "Low", data = 1 }, { description = "High", data = 2, hover = "It burns." } } },
}`;

const shows = (page: Page, selector: string, hasText: string | RegExp): Promise<void> =>
  page.locator(selector, { hasText }).waitFor();

function onPlayground(name: string, use: (page: Page) => Promise<void>): void {
  const withManifest = async (page: Page): Promise<void> => {
    await shows(page, "h3", "Lantern");
    await page.setInputFiles("#file", { name: "modinfo.lua", mimeType: "text/plain", buffer: Buffer.from(MANIFEST) });
    await shows(page, "h3", "<img src=x> Torch");
    await use(page);
  };
  test(name, () => serve(process.env.PLAYGROUND ?? "", (address) => visit(address, withManifest)));
}

onPlayground("the page follows the locale and the choices, by keyboard too", async (page) => {
  await shows(page, "h4", "Flame");
  await shows(page, "#entry", /^ +heat = 1,$/m);
  await page.getByLabel("Locale").selectOption("zh");
  await shows(page, "#json", '"name": "火把"');
  await page.getByLabel("热量").press("ArrowDown");
  await shows(page, "#entry", /^ +heat = 2,$/m);
  await shows(page, ".hover", "How hot. It burns.");
  await page.getByLabel("Locale").selectOption("en");
  assert.equal(await page.getByLabel("Heat").inputValue(), "High");
  await page.getByText("Restore defaults").click();
  await shows(page, "#entry", /^ +heat = 1,$/m);
});

onPlayground("the page reports an endless loop, and carries on with a dropped file", async (page) => {
  await page.fill("#source", "name = 'Loop'\nwhile true do end");
  await shows(page, "#problems .error", /limit of \d+ steps.*line 2/);
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "modinfo.lua"));
    return transfer;
  }, MANIFEST);
  await page.dispatchEvent("#source", "drop", { dataTransfer });
  await shows(page, "h3", "Torch");
});

onPlayground("the page marks a node's source, lists bytecode and fits a phone", async (page) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.getByLabel("Syntax tree").check();
  await page.locator("summary", { hasText: "Assignment description, author" }).click();
  assert.equal(await page.locator("mark").textContent(), MANIFEST.split("\n")[1]);
  await page.getByLabel("Bytecode").check();
  await shows(page, "#bytecode", "ChooseTranslationTable");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});
