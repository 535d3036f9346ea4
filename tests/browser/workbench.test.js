// The workbench in a real browser, served and from a published file.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertAccessible, folder, launch, open, press, settled } from "./support.js";

const browser = await launch();
after(() => browser.close());

const GAME = `# Ours.
[ruleset]
name = "Vale"

[kind.folk.fields]
speed = "number"
least = { type = "number", default = 2 }
tall  = { type = "yes/no", default = false }

[folk]
giant  = { speed = 40, least = 9 }    # they stride
sprite = { speed = 20 }

[choice]
folk.pick  = "folk"
might.roll = "2d6"

[value.pace]
formula = "folk.speed"

[rule.strong]
require = "might >= folk.least"
`;

const HOSTS = {
  served: async (place) => (await place.serve()).address,
  published: (place) => place.publish("old-school"),
};

async function cell(page, row, keys) {
  const column = await page.locator(`th[data-keys="${keys}"]`).evaluate((heading) => heading.cellIndex);
  return page.locator(`[data-at="${row}"] > *`).nth(column);
}

async function keys(page, ...names) {
  for (const name of names) {
    await page.keyboard.press(name);
  }
  await settled(page);
}

async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return fs.readFileSync(await download.path(), "utf8");
}

async function openVale(t, address) {
  const place = folder(t, { "vale.toml": GAME });
  const page = await open(t, browser, `${(await place.serve()).address}?page=workbench&game=vale.toml&${address}`);
  return { place, page };
}

async function allowDwarfPaladins(page) {
  await press(page.locator(".game", { hasText: "Old School" }), "Change the rules");
  await press(page, /^Race/);
  await (await cell(page, "race/dwarf", "level_limit/paladin")).click();
  await keys(page, "8", "Enter");
}

for (const [host, start] of Object.entries(HOSTS)) {
  test(`${host}: a first house rule is typed, seen, kept and downloaded`, async (t) => {
    const page = await open(t, browser, await start(folder(t)));
    await allowDwarfPaladins(page);
    await page.locator("#follows .shift", { hasText: "Dwarf Paladin" }).waitFor();
    await page.reload();
    await settled(page);
    assert.equal(await (await cell(page, "race/dwarf", "level_limit/paladin")).getAttribute("title"), "Was empty");
    await press(page, "Share");
    assert.match(await downloaded(page, "my-old-school.toml"), /"old-school"\n\n\[race.dwarf\]\nlevel_limit.paladin = 8\n$/);
  });
}

test("published: the file writes another with the changed rules in it", async (t) => {
  const place = folder(t);
  const page = await open(t, browser, place.publish("old-school"));
  await allowDwarfPaladins(page);
  await press(page, "Share");
  place.write("second.html", await downloaded(page, "Download the players' file"));
  const second = await open(t, browser, pathToFileURL(place.path("second.html")).href);
  await press(second.locator(".game", { hasText: "My Old School" }), "Change the rules");
  assert.match(await second.locator("#differences").innerText(), /for Paladin.*8/s);
});

test("served: a grid is worked by keyboard alone, and undo restores the bytes", async (t) => {
  const { place, page } = await openVale(t, "at=folk");
  await page.locator("td[tabindex='0']").focus();
  await keys(page, "5", "5", "Tab", "Delete", "ArrowDown", "End", "ArrowLeft", "Enter");
  await page.getByRole("option", { name: "yes" }).waitFor();
  await keys(page, "ArrowDown", "Enter", "ArrowUp", "Home", "ArrowRight", "9", "Escape");
  assert.equal(place.read("vale.toml"), GAME.replace("40, least = 9", "55").replace("20 }", "20, tall = true }"));
  await keys(page, "Enter", "Tab", "Enter");
  assert.match(place.read("vale.toml"), /speed = 40 }/);
  await keys(page, ...Array.from({ length: 4 }, () => "Control+z"));
  assert.equal(place.read("vale.toml"), GAME);
});

test("served: a block is pasted from a spreadsheet", async (t) => {
  const { place, page } = await openVale(t, "at=folk");
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText("1\t3\n2\t4\n"));
  await (await cell(page, "folk/giant", "speed")).click();
  await keys(page, "Control+v");
  assert.equal(place.read("vale.toml"), GAME.replace("40, least = 9", "1, least = 3").replace("20 }", "2, least = 4 }"));
  await keys(page, "ArrowRight", "Control+c", "ArrowDown", "Control+v");
  assert.match(place.read("vale.toml"), /speed = 2, least = 3/);
});

test("served: a formula is completed and tried, and a slip is held back to be corrected", async (t) => {
  const { place, page } = await openVale(t, "at=value/pace");
  await page.getByLabel("Formula", { exact: true }).fill("0 * mi");
  await page.getByRole("option", { name: /^might/ }).click();
  await page.locator(".trial b", { hasText: /^0$/ }).waitFor();
  await keys(page, "Enter");
  assert.match(place.read("vale.toml"), /formula = "0 \* might"/);
  await press(page, /^Values/);
  await (await cell(page, "value/pace", "formula")).click();
  await page.keyboard.type("1 + 2 +");
  await keys(page, "Enter");
  await press(page, "Correct it");
  await keys(page, "3", "Enter");
  assert.match(place.read("vale.toml"), /formula = "1 \+ 2 \+3"/);
});

test("served: text is saved as it is typed, and a fix is one button", async (t) => {
  const { place, page } = await openVale(t, "tab=text");
  await page.locator("textarea:not([readonly])").press("Control+End");
  await page.keyboard.type('when = "mihgt > 2"');
  await page.locator(".marked.error", { hasText: "mihgt" }).waitFor();
  await press(page, /^Change to/);
  await page.getByText("No mistakes.").waitFor();
  assert.equal(place.read("vale.toml"), `${GAME}when = "might > 2"`);
  await keys(page, "Control+End", "Enter", "s", "e", "v", "Control+Space");
  await page.getByRole("option", { name: /^severity/ }).click();
  await settled(page);
  assert.match(place.read("vale.toml"), /\nseverity$/);
});

test("served: another editor's change appears, and a clash is shown and not overwritten", async (t) => {
  const { place, page } = await openVale(t, "tab=text");
  await page.locator("textarea:not([readonly])").press("Control+End");
  place.write("vale.toml", `${GAME}# first\n`);
  await page.locator(".t-comment", { hasText: "# first" }).waitFor();
  await page.route(/since=/, (route) => route.fulfill({ json: { kind: "check", changed: false } }));
  place.write("vale.toml", `${GAME}# theirs\n`);
  await page.keyboard.type("# mine");
  await page.locator(".clash pre", { hasText: "# theirs" }).waitFor();
  assert.equal(place.read("vale.toml"), `${GAME}# theirs\n`);
  await page.unroute(/since=/);
  await press(page, "Save mine over it");
  assert.match(place.read("vale.toml"), /# mine/);
  await press(page, "Undo");
  assert.equal(place.read("vale.toml"), `${GAME}# theirs\n`);
});

test("published: a new edition offers what was changed in the old one", async (t) => {
  const place = folder(t, { "vale.toml": GAME });
  const page = await open(t, browser, `${place.publish("vale.toml")}?page=workbench&game=vale.toml&tab=text`);
  await page.locator("textarea:not([readonly])").fill(`${GAME}# mine\n`);
  await page.getByText("Saved", { exact: true }).waitFor();
  place.write("vale.toml", `${GAME}# second edition\n`);
  place.publish("vale.toml");
  await page.reload();
  const downloading = page.waitForEvent("download");
  await press(page, "Download them");
  assert.equal(fs.readFileSync(await (await downloading).path(), "utf8"), `${GAME}# mine\n`);
  await press(page, "Do not ask again");
  await page.reload();
  await page.locator(".t-comment", { hasText: "# second edition" }).waitFor();
  assert.equal(await page.locator("#outdated").isVisible(), false);
  place.write("vale.toml", GAME);
  place.publish("vale.toml");
  await page.reload();
  await page.locator(".t-comment", { hasText: "# mine" }).waitFor();
});

for (const [width, colorScheme] of [[1400, "light"], [360, "dark"]]) {
  test(`served: every screen is accessible at ${width} px, ${colorScheme}`, async (t) => {
    const changed = '[ruleset]\nextends = "old-school"\n[race.dwarf]\nlimits.str = "14..18"\n[remove]\nrace = ["gnome"]\n';
    const { address } = await folder(t, { "ours.toml": changed }).serve();
    const start = `${address}?page=workbench&game=ours.toml`;
    const page = await open(t, browser, start, { viewport: { width, height: 800 }, colorScheme });
    const screens = {
      "": ".stat-line",
      "at=race": ".stat-line",
      "at=race/dwarf": ".stat-line",
      "at=table/modifier_for": ".stat-line",
      "tab=text": ".t-key",
      "tab=consequences&of=level": "#tests-part p",
      "tab=dice": ".chart",
      "tab=share": ".card",
    };
    for (const [screen, last] of Object.entries(screens)) {
      await page.goto(`${start}&${screen}`);
      await page.locator(last).first().waitFor({ timeout: 120_000 });
      await assertAccessible(page);
    }
  });
}
