import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { type Page, chromium } from "playwright-core";
import { preview } from "vite";

const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

export const LOOPBACK = { host: "127.0.0.1", port: 0 };

/** Serves a folder as it is, and gives its address. */
export async function serve(folder: string, use: (address: string) => Promise<void>): Promise<void> {
  const server = await preview({ build: { outDir: folder }, preview: LOOPBACK, appType: "mpa" });
  await use(server.resolvedUrls?.local[0] ?? "").finally(() => server.close());
}

/** Fails if the page throws, or asks any other server for anything. */
export async function visit(address: string, use: (page: Page) => Promise<void>): Promise<void> {
  const page = await browser.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
  try {
    await page.goto(address);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}
