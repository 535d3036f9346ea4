// Starts the real program and a real browser.
// RULESMITH names the program, if it is not the debug build, and CHROMIUM the browser, if it is not `chromium` on the PATH.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

const program = path.resolve(process.env.RULESMITH ?? path.join(import.meta.dirname, "../../target/debug/rulesmith"));

export function launch() {
  const places = process.env.PATH.split(path.delimiter).map((place) => path.join(place, "chromium"));
  const executablePath = process.env.CHROMIUM ?? places.find((place) => fs.existsSync(place));
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-background-networking"] });
}

/** A scratch folder, in which the program runs. `t` is the test, and tidies up after it. */
export function folder(t, files = {}) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "rulesmith-"));
  t.after(() => fs.rmSync(root, { recursive: true }));
  const self = {
    path: (name) => path.join(root, name),
    read: (name) => fs.readFileSync(self.path(name), "utf8"),
    write(name, text) {
      fs.mkdirSync(path.dirname(self.path(name)), { recursive: true });
      fs.writeFileSync(self.path(name), text);
    },
    run: (...words) => execFileSync(program, words, { cwd: root, encoding: "utf8", stdio: "pipe" }),
    /** Gives the address, and a way to kill the server. */
    async serve(...words) {
      const port = words.includes("--port") ? [] : ["--port", "0"];
      const server = spawn(program, ["serve", "--no-open", ...port, ...words], { cwd: root });
      t.after(() => server.kill("SIGKILL"));
      const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
      const nextAddress = async () => (await lines.next()).value.match(/http:\S+/)[0];
      return { address: await nextAddress(), nextAddress, kill: () => server.kill("SIGKILL") && once(server, "exit") };
    },
    /** Gives the file's address. */
    publish(...words) {
      self.run("publish", ...words, "-o", "game.html", "--force");
      return pathToFileURL(self.path("game.html")).href;
    },
  };
  for (const [name, text] of Object.entries(files)) {
    self.write(name, text);
  }
  return self;
}

/** A tab. The test fails if the page throws, breaks its security policy, or fetches from anywhere else. */
export async function open(t, browser, address, options = {}) {
  const context = options.context ?? (await browser.newContext({ viewport: { width: 1400, height: 900 }, ...options }));
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith("http") && new URL(request.url()).origin !== new URL(address).origin && faults.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  await settled(page);
  return page;
}

export function settled(page) {
  return page.waitForSelector("#app[aria-busy=false]", { state: "attached" });
}

/** Clicks the first button or link with a name, and waits for the answer. */
export async function press(scope, name) {
  const exact = typeof name === "string";
  await scope.getByRole("button", { name, exact }).or(scope.getByRole("link", { name, exact })).first().click();
  await settled(scope.page?.() ?? scope);
}

/** Types into the field with a label, and leaves it. */
export async function enter(scope, label, text) {
  const field = scope.getByRole("textbox", { name: label, exact: true });
  await field.fill(text);
  await field.press("Enter");
  await settled(field.page());
}

/** Nothing that axe calls serious, and nothing wider than the window. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  const serious = violations.filter((violation) => ["serious", "critical"].includes(violation.impact));
  assert.deepEqual(serious.map((violation) => `${violation.id}: ${violation.nodes[0].html} ${violation.nodes[0].failureSummary}`), [], page.url());
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), 0, `${page.url()} is too wide`);
}
