import type * as Assert from "node:assert/strict";
import type * as Test from "node:test";
import type * as Dstlua from "dstlua";

/* eslint-disable @typescript-eslint/no-require-imports -- `require` is what this file tests. */
const assert: typeof Assert = require("node:assert/strict") as typeof Assert;
const { test } = require("node:test") as typeof Test;
const dstlua = require("dstlua") as typeof Dstlua;

test("require needs no set-up, and gives the same functions as import", async () => {
  assert.equal(dstlua.run("return 6 * 7"), 42);
  assert.equal((await import("dstlua")).DstluaError, dstlua.DstluaError);
});
