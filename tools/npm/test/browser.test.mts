import assert from "node:assert/strict";
import { cp, writeFile } from "node:fs/promises";
import { test } from "node:test";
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
