// The builder in a real browser: the same journeys, served and from a published file.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { assertAccessible, enter, folder, launch, open, press, settled } from "./support.js";

const browser = await launch();
after(() => browser.close());

const HOSTS = {
  served: async (place) => (await place.serve()).address,
  published: (place, games = ["old-school", "heritage", "fifth-edition"]) => place.publish(...games),
};

function game(page, name) {
  return page.locator(".game", { hasText: name });
}

async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return fs.readFileSync(await download.path(), "utf8");
}

/** The character on the page, as the command line reads its downloaded file. */
async function saved(page, place) {
  await press(page, "File");
  place.write("download/character.toml", await downloaded(page, "Download"));
  return JSON.parse(place.run("sheet", "download/character.toml", "--format", "json"));
}

for (const [host, start] of Object.entries(HOSTS)) {
  test(`${host}: a character is made, saved, reopened and levelled`, async (t) => {
    const place = folder(t);
    const address = await start(place);
    const page = await open(t, browser, address);
    await press(game(page, "Old School"), "Build a character");
    await press(page, /^Next/);
    for (const [at, roll] of [9, 16, 14, 12, 11, 10].entries()) {
      await enter(page, `Rolls: ${at + 1}`, String(roll));
    }
    await page.getByRole("button", { name: "16", exact: true }).dragTo(page.getByRole("button", { name: "Strength", exact: true }));
    await settled(page);
    for (const [roll, ability] of [[14, "Constitution"], [12, "Dexterity"], [11, "Intelligence"], [10, "Wisdom"], [9, "Charisma"]]) {
      await press(page.locator(".pool"), String(roll));
      await press(page.locator(".places"), ability);
    }
    await press(page, /^Next/);
    await press(page, "Dwarf");
    assert.equal(await page.locator("#sheet [data-explain='score.con']").first().textContent(), "15");
    await press(page, /^Select a class/);
    await page.getByRole("button", { name: "Take Paladin anyway" }).waitFor();
    await press(page, "Fighter");
    await press(page, /^Determine age/);
    await enter(page, "Name", "Brunna </script>");
    await press(page, "Roll all that is open");

    await page.goto(address);
    await settled(page);
    await press(page, "Brunna </script>");
    await page.getByRole("button", { name: "Level up" }).dblclick();
    await enter(page, "Hit dice: 2", "7");
    await page.reload();
    const { status, choices, values } = await saved(page, place);
    assert.deepEqual([status, choices.race, choices.level, choices.hit_dice[1], values.score.str], ["legal", "dwarf", 2, 7, 16]);
  });

  test(`${host}: loot, a bonus, a roll, undo and a second tab`, async (t) => {
    const place = folder(t);
    const page = await open(t, browser, await start(place));
    await press(game(page, "Old School"), "Roll one");
    await press(page, "Play");
    const other = await open(t, browser, page.url(), { context: page.context() });
    const purse = page.locator("#purse");
    await purse.getByLabel("What").selectOption("gold");
    await purse.getByLabel("How much").fill("200");
    await purse.getByLabel("Why").fill("The goblin hoard");
    await press(purse, "Gain");
    assert.equal(await purse.getByLabel("How much").inputValue(), "");
    await other.bringToFront();
    await other.locator("#log").getByText("The goblin hoard").first().waitFor();

    const equipment = other.locator("#held-equipment");
    await equipment.getByLabel("Found or given").selectOption("dagger");
    await equipment.getByLabel("Its own name").fill("Dawn");
    await press(equipment, "Give");
    await other.locator("#sheet").getByText("Dawn").first().waitFor();
    await other.locator("#sheet [data-roll^='1d20']").first().click();
    assert.match(await other.locator("#figure .total").textContent(), /^-?\d+$/);
    await other.keyboard.press("Escape");
    await other.keyboard.press("Control+z");
    await settled(other);
    assert.equal(await other.locator("#sheet").getByText("Dawn").count(), 0);
    await press(other, "Redo");
    await press(page, "File");
    assert.match(await downloaded(page, "Download"), /The goblin hoard[^]*Dawn|Dawn[^]*The goblin hoard/);
  });

  test(`${host}: spells are searched and picked by keyboard alone`, async (t) => {
    const place = folder(t, { "wizard.toml": "# Ours\nruleset = 'fifth-edition'\n[choices]\nclass = 'wizard'\n" });
    const page = await open(t, browser, await start(place));
    await page.locator("[type=file]").setInputFiles(place.path("wizard.toml"));
    await page.getByText("is here now").waitFor();
    await press(page.locator(".character").last(), "Unnamed character");
    const tabTo = async (name) => {
      for (let presses = 0; !(await page.evaluate((text) => (document.activeElement.ariaLabel ?? document.activeElement.textContent).includes(text) && document.activeElement.tabIndex >= 0, name)); presses += 1) {
        assert.ok(presses < 80, `Tab does not reach ${name}`);
        await page.keyboard.press("Tab");
      }
    };
    await tabTo("Choose spells");
    await page.keyboard.press("Enter");
    await settled(page);
    await tabTo("Search");
    await page.keyboard.type("ray of fr", { delay: 40 });
    await page.getByRole("button", { name: "Mage Hand", exact: true }).waitFor({ state: "detached" });
    await tabTo("Ray of Frost");
    await page.keyboard.press("Enter");
    await settled(page);
    assert.notEqual(await page.evaluate(() => document.activeElement.nodeName), "BODY");
    assert.deepEqual((await saved(page, place)).choices.cantrips, { wizard: ["ray_of_frost"] });
    assert.match(place.read("download/character.toml"), /^# Ours\n/);
  });
}

for (const [width, colorScheme] of [[360, "dark"], [1400, "light"]]) {
  test(`every screen of every game is accessible at ${width} px, ${colorScheme}`, async (t) => {
    const place = folder(t);
    const { address } = await place.serve();
    const page = await open(t, browser, address, { viewport: { width, height: 800 }, colorScheme, reducedMotion: "reduce" });
    const check = async (query) => {
      await page.goto(address + query);
      await assertAccessible(page);
    };
    for (const id of ["old-school", "heritage", "fifth-edition"]) {
      place.run("roll", id, "--seed", "3", "-o", `${id}.toml`);
      place.write("empty.toml", `ruleset = '${id}'`);
      for (const file of [`${id}.toml`, "empty.toml"]) {
        await check(`?page=build&file=${file}`);
        for (const step of await page.locator("#steps a").evaluateAll((links) => links.map((link) => link.search))) {
          await check(`${step}&pick=equipment`);
        }
      }
      for (const name of ["play", "sheet", "file", "reroll", "party", "lines", "blank"]) {
        await check(`?page=${name}&file=${id}.toml&game=${id}`);
      }
    }
    for (const query of ["", "?page=convert&file=old-school.toml&game=heritage", "?page=book&game=old-school", "?page=build&file=none.toml"]) {
      await check(query);
    }
  });
}

test("served: a killed server loses nothing, and the page goes on when it is back", async (t) => {
  const place = folder(t, { "a.toml": "ruleset = 'heritage'\n" });
  const server = await place.serve("a.toml");
  const page = await open(t, browser, `${server.address}&step=details`);
  await enter(page, "Name", "Ash");
  await server.kill();
  await page.getByText("Rulesmith has stopped").waitFor();
  place.run("edit", "a.toml", "--set", "age=40");
  await place.serve("--port", new URL(server.address).port);
  await page.getByText("Rulesmith has stopped").waitFor({ state: "detached" });
  await enter(page, "Name", "Ash Elder");
  assert.match(place.read("a.toml"), /name = "Ash Elder"\nage = 40/);
});

test("published: without storage it says so, and still works", async (t) => {
  const context = await browser.newContext();
  await context.addInitScript(() => Object.defineProperty(globalThis, "localStorage", { get: () => { throw new Error("denied"); } }));
  const page = await open(t, browser, folder(t).publish("heritage"), { context });
  assert.ok(await page.getByText("This browser is not keeping your work").isVisible());
  await press(page, "Roll one");
  await press(page, "File");
  assert.match(await downloaded(page, "Download"), /ruleset = "heritage"/);
});

test("published: a seed gives the same characters as the program", async (t) => {
  const place = folder(t);
  const address = place.publish("old-school", "heritage", "fifth-edition");
  for (const id of ["old-school", "heritage", "fifth-edition"]) {
    const page = await open(t, browser, `${address}?page=lines&game=${id}&count=20&seed=18446744073709551615`);
    const expected = place.run("roll", id, "--count", "20", "--seed", "18446744073709551615", "--format", "line").split("\n").slice(0, 20);
    assert.deepEqual(await page.locator("#lines li > span").allTextContents(), expected);
  }
});

test("published: the longest chain of values that is allowed is worked out", async (t) => {
  const values = Array.from({ length: 1990 }, (_, at) => `[value.v${at}]\nformula = "v${at + 1} + 1"\n`).join("");
  const rules = `[ruleset]\n[choice.v1990]\ntype = "number"\ndefault = 10\n${values}[sheet]\nsubtitle = "Top {v0}"`;
  const page = await open(t, browser, folder(t, { "chain.toml": rules }).publish("chain.toml"));
  await press(page, "Build a character");
  await enter(page, "V1990", "20");
  assert.ok(await page.getByText("Top 2010").isVisible());
});

test("on the local network there is the players' builder, and nothing else", async (t) => {
  const place = folder(t, { "ours.toml": "[ruleset]\nname = 'Our table'\nextends = 'heritage'", "secret.toml": "ruleset = 'heritage'\nchoices.name = 'Spy'" });
  const players = await (await place.serve("ours.toml", "--lan=127.0.0.2")).nextAddress();
  const page = await open(t, browser, players);
  await press(game(page, "Our table"), "Roll one");
  assert.deepEqual(fs.readdirSync(place.path("")), ["ours.toml", "secret.toml"]);
  const asked = await fetch(`${players}?page=sheet&file=secret.toml`, { headers: { Accept: "application/json" } });
  assert.doesNotMatch(await asked.text(), /secret\.toml/);
  assert.equal((await fetch(`${players}secret.toml`)).status, 404);
  assert.equal((await fetch(players, { method: "POST", headers: { Origin: new URL(players).origin } })).status, 405);
});
