// The benchmark of the workbench in a real browser, on the fifth edition. docs/performance.md gives the command and the figures.

import { folder, launch, open, settled } from "./support.js";

const RUNS = 11;

const tidying = [];
const run = { after: (task) => tidying.push(task) };
const browser = await launch();
const place = folder(run, { "ours.toml": '[ruleset]\nextends = "fifth-edition"\n' });
place.run("init", "copy", "--copy", "fifth-edition");
const start = `${(await place.serve()).address}?page=workbench`;

function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

function report(work, figure, target) {
  const verdict = target === undefined ? "" : `${target} ms${figure <= target ? "" : ": **missed**"}`;
  console.log(`| ${work} | ${figure.toFixed(0)} ms | ${verdict} |`);
}

async function idle(page) {
  await settled(page);
  await page.waitForTimeout(1000);
  await page.locator("[data-load][aria-busy=true]").first().waitFor({ state: "detached" });
}

/** From a change to the text until its new mistake is marked and laid out. */
async function timeErrors(address) {
  const page = await open(run, browser, address);
  const box = page.locator("textarea:not([readonly])");
  const text = await box.inputValue();
  const times = [];
  for (let turn = 0; turn < RUNS; turn += 1) {
    await idle(page);
    times.push(await box.evaluate((element, [whole, name]) => new Promise((resolve) => {
      const began = performance.now();
      const isMarked = () => document.querySelector(".marked.error")?.textContent === name;
      new MutationObserver(() => isMarked() && resolve(document.body.offsetHeight && performance.now() - began))
        .observe(document.querySelector(".painted"), { childList: true, subtree: true });
      element.value = `${whole}\n[value.trial]\nname = "Trial"\nformula = "${name}"\n`;
      element.dispatchEvent(new Event("input", { bubbles: true }));
    }), [text, `proficiency${turn}`]));
  }
  await box.fill(text);
  await settled(page);
  await page.close();
  return median(times);
}

/** The time between frames while the grid scrolls from top to bottom. */
function timeFrames(page) {
  return page.locator(".grid-frame").evaluate(async (frame) => {
    const times = [];
    for (let top = 0; top < frame.scrollHeight; top += 120) {
      const began = performance.now();
      frame.scrollTop = top;
      await new Promise(requestAnimationFrame);
      times.push(performance.now() - began);
    }
    return times;
  });
}

/** From Enter in a cell until the next cell is ready, and until the change is saved and marked. */
async function timeCells(page) {
  const times = { ready: [], saved: [] };
  for (let turn = 0; turn < RUNS; turn += 1) {
    await idle(page);
    await page.locator("tbody tr").nth(turn * 20).locator("td.text").first().click();
    await page.keyboard.type("Soon");
    const { ready, saved } = await page.locator("#cell-editor input").evaluate(async (input) => {
      const began = performance.now();
      const patched = new Promise((resolve) => document.addEventListener("patched", resolve, { once: true }));
      input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
      const moved = document.body.offsetHeight && performance.now() - began;
      await patched;
      return { ready: moved, saved: document.body.offsetHeight && performance.now() - began };
    });
    times.ready.push(ready);
    times.saved.push(saved);
  }
  return times;
}

console.log("| Work | Figure | Target |\n|---|---|---|");
report("An error is marked, in an overlay", await timeErrors(`${start}&game=ours.toml&tab=text`), 150);
report("An error is marked, in a copy of the game", await timeErrors(`${start}&game=copy&tab=text&file=copy/combat.toml`), 150);
const page = await open(run, browser, `${start}&game=ours.toml&at=spell`);
await idle(page);
report("All the spells: a frame while scrolling", median(await timeFrames(page)), 20);
const cells = await timeCells(page);
report("All the spells: the next cell is ready after Enter", median(cells.ready), 50);
report("All the spells: the change is saved and marked", median(cells.saved));

for (const task of tidying.toReversed()) {
  await task();
}
await browser.close();
