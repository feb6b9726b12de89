// The page, opened as a file at a small phone's size.

import assert from "node:assert/strict";
import { mkdirSync, rmSync, truncateSync } from "node:fs";
import { after, test } from "node:test";

import { launch, newPage } from "./browsers.js";
import { downloads, path, petrel, read, write } from "./release.js";

const PAGE = import.meta.resolve("petrel-sig/verify.html");
const RELEASE = ["dist/app.tar", "app.manifest", "app.trust"];
mkdirSync(process.env.PETREL_SCREENSHOTS, { recursive: true });

const chromium = await launch("Chromium");
after(() => chromium.close());
const page = await newPage(chromium);
const session = await page.createCDPSession();
await page.setViewport({ width: 320, height: 625 });

const textOf = (selector, on = page) => on.$eval(selector, (element) => element.innerText);
const rows = () => page.$$eval("#files li div", (all) => all.map((row) => row.innerText.split("\n")[0]));
const listed = (count, on = page) => on.waitForFunction(`document.querySelectorAll("#files li").length === ${count}`);

/** The browser's own protocol gives the page the events that a person would cause. */
async function drop(names, items = []) {
  const event = { x: 5, y: 5, data: { items, files: names.map(path), dragOperationsMask: 1 } };
  for (const type of ["dragEnter", "dragOver", "drop"]) await session.send("Input.dispatchDragEvent", { type, ...event });
}

const choose = async (names, on = page) => (await on.$("[name=chooser]")).uploadFile(...names.map(path));

async function open(names = [], on = page) {
  await on.goto(PAGE);
  await on.waitForSelector("form:not([hidden])");
  if (names.length > 0) await (on === page ? drop(names) : choose(names, on));
  await listed(names.length, on);
}

/** The verdict's text. Each must be in view, have the focus, fit the width and give a next step. */
async function verdict(state, on = page) {
  await on.waitForSelector("#result h2");
  const [shownState, text, ...holds] = await on.$eval("#result", (result) => {
    const { top, bottom } = result.querySelector("p").getBoundingClientRect();
    const fits = document.documentElement.scrollWidth <= innerWidth;
    return [result.className, result.innerText, top >= 0 && bottom <= innerHeight, document.activeElement === result, fits];
  });
  assert.equal(shownState, state, text);
  assert.deepEqual(holds, [true, true, true]);
  assert.match(text, /What to do: \w/);
  return text;
}

async function check(state, on = page) {
  await on.click("#check");
  return verdict(state, on);
}

const photograph = (name, on = page) => on.screenshot({ path: `${process.env.PETREL_SCREENSHOTS}/${name}.png`, fullPage: true });

async function judgesAsTheCommandDoes(on, browser) {
  for (const { file, kind, cause } of downloads()) {
    await open([file, "app.manifest", "app.trust"], on);
    const text = await check(kind === "Valid" ? "valid" : "refused", on);
    if (kind === "Valid") assert.match(text, /“app.tar” is exactly what carol and alice, of the project “app”, signed/);
    else assert.ok(text.includes(`Cause: ${cause}.`), text);
    await photograph(`${browser}-${kind}`, on);
  }
  assert.match(await textOf("#result", on), /signed as “app.tar”, but yours is called “app-2.0.tar”/);
  assert.equal(await on.$("#result button"), null, "only a browser's own renaming can be confirmed");
}

test("in Chromium a release verifies, and a changed and a renamed one are refused for the command's cause", () =>
  judgesAsTheCommandDoes(page, "chromium"));

test("in Firefox too, where a file that has grown since it was chosen is not valid", async (context) => {
  const firefox = await launch("Firefox");
  context.after(() => firefox.close());
  const other = await newPage(firefox);
  await other.setViewport({ width: 360, height: 625 });
  await judgesAsTheCommandDoes(other, "firefox");
  write("app.tar", "version 1.0");
  await open(["app.tar", "app.manifest", "app.trust"], other);
  write("app.tar", "version 1.0 and more");
  await other.click("#check");
  await other.waitForSelector("#result h2");
  assert.notEqual(await textOf("#result h2", other), "Valid");
});

test("it works by keyboard, shows signed text as text, and makes no request", async () => {
  await open();
  const events = [];
  for (const type of ["request", "console", "pageerror"]) page.on(type, (event) => events.push(event));
  const choosing = page.waitForFileChooser();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  await (await choosing).accept(["trust", "app", "app.pqsig"].map(path));
  await listed(3);
  for (const key of [...Array(6).fill("Tab"), "Enter"]) await page.keyboard.press(key);
  assert.match(await verdict("valid"), /alice.*<img\/src=x>.*bob/s);
  assert.equal(await page.$("img"), null);
  assert.deepEqual(events, []);
});

test("files are sorted by their content, and each can be removed", async () => {
  const names = { one: "app.manifest", two: "alice.pub", three: "app.trust", four: "alice.key" };
  for (const [name, original] of Object.entries(names)) write(name, read(original));
  write("install.sh", `#!/bin/sh\ncat <<END\n${read("bob.pub")}END\n`);
  write("large.pqsig", "");
  truncateSync(path("large.pqsig"), 50e6);
  await open([...Object.keys(names), "install.sh", "large.pqsig"]);
  assert.deepEqual(await rows(), ["Signature: one", "Key: two", "Key: three", "Secret key: four", "Download: install.sh", "Download: large.pqsig"]);
  for (const [name, finding] of [
    ["four", /secret key.*show it to nobody/s],
    ["large.pqsig", /one download at a time/],
    ["two", /“two” holds a key, although it is not named like one/],
  ]) {
    assert.match(await check("unchecked"), finding);
    const count = (await rows()).length;
    await page.click(`[aria-label="Remove ${name}"]`);
    await listed(count - 1);
    assert.equal(await textOf("#result"), "");
  }
  assert.match(await check("refused"), /is not for “install.sh”: neither its name nor its content/);
  assert.equal(await page.$("#result button"), null);
});

test("a missing key is asked for, and may be pasted within a message", async () => {
  await open(["app", "app.pqsig"]);
  assert.match(await check("unchecked"), /The key is missing/);
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  await photograph("chromium-dark");
  await page.emulateMediaFeatures();
  // The text goes through the real clipboard.
  await page.$eval("textarea", (box, text) => ((box.value = text), box.select()), `Our key:\n${read("alice.pub")}\nThanks`);
  await page.keyboard.press("x", { commands: ["Cut"] });
  await page.click("h1");
  await page.keyboard.press("v", { commands: ["Paste"] });
  await listed(3);
  assert.match(await check("valid"), /what your pasted key signed/);
  await page.focus("textarea");
  await page.keyboard.sendCharacter(read("bob.pub").toString());
  await listed(4);
});

test("a drop that is not taken clears the verdict, and says so", async () => {
  await open(RELEASE);
  await check("valid");
  await drop([], [{ mimeType: "text/plain", data: "https://example.org/app.tar" }]);
  await page.waitForSelector("#notice:not(:empty)");
  assert.deepEqual([await textOf("#result"), (await rows()).length], ["", 3]);
});

test("a renamed file is valid only once the person confirms its signed name", async () => {
  write("app (1).tar", read("dist/app.tar"));
  write("app (1)", read("app"));
  for (const [files, signedAs] of [
    [["app (1).tar", "app.manifest", "app.trust"], "“app.tar”"],
    [["app (1)", "app.pqsig", "trust"], "“app”"],
  ]) {
    await open(files);
    await check("refused");
    assert.equal(await textOf("#result button"), `${signedAs} is the file that I want`);
    await page.click("#result button");
    assert.ok((await verdict("valid")).includes(`signed as ${signedAs}.`));
    await check("refused");
  }
});

test("each verdict gives the command's facts", async () => {
  petrel("trust edit trust -o revoked --revoke bob");
  petrel("trust edit trust -o withdrawn --min-counter 8");
  petrel("trust edit trust -o elder --max-age 1d --expires 2200-01-01T00:00:00Z");
  petrel("trust new -o other --name other --threshold 1 -p alice.pub");
  write("page.pqsig", "<!doctype html><title>Not found</title>");
  write("cut.pub", read("alice.pub").subarray(0, 200));
  for (const [files, state, finding] of [
    [["app", "app.pqsig", "alice.pub"], "valid", /what alice.pub signed/],
    [["app", "app.pqsig", "carol.pub"], "refused", /not signed by the key that you gave, “carol.pub”.*Do not use the file. If you gave the wrong key/s],
    [["dist/app.tar", "half.manifest", "app.trust"], "refused", /1 of the 2 signatures that it needs, from carol. Others who may sign: alice, bob/],
    [["app", "app.pqsig", "revoked"], "refused", /key of bob, which the project has revoked/],
    [["app", "app.pqsig", "withdrawn"], "refused", /alice signed it as number 7, and the lowest that counts is 8/],
    [["app", "app.pqsig", "other"], "refused", /another project, “app”, not for “other”/],
    [["app", "page.pqsig", "trust"], "unchecked", /“page.pqsig” is not a signature.*HTML/s],
    [["app", "app.pqsig", "cut.pub"], "unchecked", /“cut.pub” is not a key.*END line/s],
    [["app", "app.pqsig", "trust", "dist"], "unchecked", /“dist” is a folder/],
  ]) {
    await open(files);
    assert.match(await check(state), finding);
  }
  await open(["app", "app.pqsig", "elder"]);
  for (const [year, state, finding] of [
    [2000, "refused", /alice dated it .* in the future/],
    [2199, "refused", /count for only 1 day\./],
    [2201, "unchecked", /expired on 2200-01-01/],
  ]) {
    await page.evaluate(`Date.prototype.getTime = () => Date.UTC(${year})`);
    assert.match(await check(state), finding);
  }
});

test("another purpose and a retired key pass only on request", async () => {
  write("image", "firmware");
  petrel("sign -k alice.key image --purpose firmware");
  await open(["image", "image.pqsig", "alice.pub"]);
  assert.match(await check("refused"), /alice.pub signed it for the purpose “firmware”, not “file”/);
  await page.click("summary");
  await page.locator("[name=purpose]").fill("firmware");
  assert.equal(await textOf("#result"), "");
  await check("valid");

  petrel("trust edit trust -o retired --retire bob=9");
  await open(["app", "app.pqsig", "retired"]);
  assert.match(await check("refused"), /bob, whose key the project has retired/);
  await page.click("summary");
  await page.click("[name=allowRetired]");
  assert.match(await check("valid"), /bob \(retired\)/);
});

for (const [way, give] of Object.entries({ chosen: choose, dropped: drop })) {
  test(`no verdict stays when a changed file is ${way} at the same path`, async () => {
    write(way, "a release");
    petrel(`sign -k alice.key ${way}`);
    await open([`${way}.pqsig`, "alice.pub"]);
    await give([way]);
    await listed(3);
    await check("valid");
    write(way, "a relaase");
    await give([way]);
    await page.waitForSelector("#result:empty");
    assert.match(await check("refused"), /is not what alice.pub signed/);
    assert.equal((await rows()).length, 3);
  });
}

test("a file that was replaced or deleted could not be checked", async () => {
  for (const [content, spoil] of [
    ["a release", () => write("gone", "another release")],
    ["a release", () => rmSync(path("gone"))],
    ["", () => write("gone", "no longer empty")],
  ]) {
    write("gone", content);
    petrel("sign -k alice.key gone --replace");
    await open(["gone", "gone.pqsig", "alice.pub"]);
    spoil();
    assert.match(await check("unchecked"), /“gone” could not be read/);
  }
});

test("the page answers while it reads a gibibyte, and the check can be cancelled", async () => {
  write("huge", "");
  truncateSync(path("huge"), 2 ** 30);
  petrel("sign -k alice.key huge");
  await open(["huge", "huge.pqsig", "alice.pub"]);
  // The page itself presses Cancel, so that a slow test cannot miss the moment.
  const share = await page.evaluate(async () => {
    const progress = document.querySelector("progress");
    document.querySelector("#check").click();
    while (progress.value === 0 && !document.querySelector("#result h2")) await new Promise(requestAnimationFrame);
    const { value } = progress;
    document.querySelector("[name=stop]").click();
    return value;
  });
  assert.ok(share > 0 && share < 1, `${share}`);
  assert.match(await verdict("unchecked"), /You cancelled/);
  await check("valid");
});

test("it says so when JavaScript or WebAssembly is off", async () => {
  const [plain, limited] = [await newPage(chromium), await newPage(chromium)];
  await plain.setJavaScriptEnabled(false);
  await limited.evaluateOnNewDocument("delete globalThis.WebAssembly");
  for (const [on, sentence] of [[plain, /needs JavaScript/], [limited, /WebAssembly is turned off/]]) {
    await on.goto(PAGE);
    assert.match(await textOf("main", on), sentence);
    assert.doesNotMatch(await textOf("main", on), /Drop the files/);
  }
});
