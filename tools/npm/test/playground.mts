/** The playground, as its tests use it. */

import { mkdir, mkdtemp, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { serve, visit } from "./chromium.mjs";

export type Contents = Record<string, string | Uint8Array>;

export class Playground {
  constructor(readonly page: Page) {}

  field = (label: string): Locator => this.page.getByLabel(label, { exact: true });
  button = (name: string | RegExp): Locator => this.page.getByRole("button", { name, exact: true });
  shows = (selector: string, hasText: string | RegExp) => this.page.locator(selector, { hasText }).first().waitFor();
  settled = () => this.page.locator("#status[aria-busy=false]").waitFor();
  chosen = (label: string) => this.field(label).locator(":checked").innerText();

  async choose(label: string, choice: string): Promise<void> {
    await this.field(label).selectOption({ label: choice });
    await this.settled();
  }

  async open(files: Contents, button: string | RegExp = "Open files…"): Promise<void> {
    const input = this.button(button).locator("+ input");
    const given = Object.entries(files).map(([name, text]) => ({ name, mimeType: "", buffer: Buffer.from(text) }));
    await input.setInputFiles(given);
    await this.settled();
  }

  /** Drags real files and folders onto the editor. */
  async drop(files: Contents): Promise<void> {
    const root = await onDisk(files);
    const tops = new Set(Object.keys(files).map((path) => join(root, path.split("/")[0] ?? "")));
    const data = { items: [], files: [...tops], dragOperationsMask: 1 };
    const session = await this.page.context().newCDPSession(this.page);
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      await session.send("Input.dispatchDragEvent", { type, x: 900, y: 200, data });
    }
    await this.settled();
  }

  async pasteOverAll(text: string): Promise<void> {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.field("Source").press("Control+a");
    await this.field("Source").press("Control+v");
    await this.settled();
  }

  async typeAtStart(text: string): Promise<void> {
    await this.field("Source").press("Control+Home");
    await this.page.keyboard.type(text);
    await this.settled();
  }

  async copied(action: () => Promise<void>): Promise<string> {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await action();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async download(button: string | RegExp = /^Download \d changed/): Promise<Buffer> {
    await this.settled();
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(button).click()]);
    return readFile(await download.path());
  }
}

/** In the tests' own project, which is removed with them. */
export async function onDisk(files: Contents): Promise<string> {
  const root = resolve(await mkdtemp("files-"));
  for (const [path, contents] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), contents);
  }
  return root;
}

export function onPlayground(name: string, use: (playground: Playground) => Promise<void>): void {
  const start = async (page: Page): Promise<void> => {
    const playground = new Playground(page);
    await playground.shows(".mod", "Lantern");
    await use(playground);
  };
  test(`the page ${name}`, () => serve(process.env.PLAYGROUND ?? "", (address) => visit(address, start)));
}
