// The benchmark of the builder in a real browser. docs/performance.md gives the command and the figures.

import fs from "node:fs";
import { folder, launch, open, press, settled } from "./support.js";

const RUNS = 21;

const tidying = [];
const run = { after: (task) => tidying.push(task) };
const browser = await launch();
const place = folder(run);
place.run("roll", "fifth-edition", "--seed", "1", "--set", "class=wizard", "--set", "level=20", "-o", "wizard.toml");

function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

function report(work, figure, unit, target) {
  console.log(`| ${work} | ${figure.toFixed(unit === "MB" ? 2 : 0)} ${unit} | ${target} ${unit}${figure <= target ? "" : ": **missed**"} |`);
}

/** Milliseconds from a click until the page is patched and laid out. The last frame is painted first, as it is for a person. */
async function timeClick(button) {
  await button.page().waitForTimeout(200);
  return button.evaluate((element) => new Promise((resolve) => {
    const start = performance.now();
    document.addEventListener("patched", () => resolve(document.body.offsetHeight && performance.now() - start), { once: true });
    element.click();
  }));
}

/** Swaps the last of a list for another, over and over, with the answers to choose from in view. */
async function timeSpells(page) {
  await press(page, /^Choose spells/);
  const times = [];
  for (let turn = 0; turn < RUNS; turn += 1) {
    times.push(await timeClick(page.locator("#at-prepared [aria-label^=Remove]").last()));
    await settled(page);
    times.push(await timeClick(page.locator("#at-prepared .offer .cover").first()));
    await settled(page);
  }
  return median(times);
}

/** Changes the answer that the most depends on. */
async function timeLevels(page) {
  await press(page, /^Choose a class/);
  const times = [];
  for (let turn = 0; turn < RUNS; turn += 1) {
    times.push(await timeClick(page.getByRole("button", { name: turn % 2 === 0 ? "Lower Level" : "Raise Level" })));
    await settled(page);
  }
  await press(page, "Raise Level");
  return median(times);
}

async function timeAnswers(page, host, target) {
  report(`${host}: a prepared spell`, await timeSpells(page), "ms", target);
  report(`${host}: the level`, await timeLevels(page), "ms", target);
}

console.log("| Work | Figure | Target |\n|---|---|---|");
const published = place.publish("fifth-edition");
report("Published: size", fs.statSync(place.path("game.html")).size / 1e6, "MB", 3);
const page = await open(run, browser, published);
await page.locator("[type=file]").setInputFiles(place.path("wizard.toml"));
await page.getByText("is here now").waitFor();
const starts = [];
for (let turn = 0; turn < 5; turn += 1) {
  const start = performance.now();
  await page.goto(`${published}?page=build&file=wizard.toml`);
  await settled(page);
  starts.push(performance.now() - start);
}
report("Published: ready, with the character open", median(starts), "ms", 2000);
await timeAnswers(page, "Published", 150);
await timeAnswers(await open(run, browser, (await place.serve("wizard.toml")).address), "Served", 50);

for (const task of tidying.toReversed()) {
  await task();
}
await browser.close();
