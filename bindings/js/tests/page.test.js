// The page in headless Chromium, opened as a file, at a phone's width.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { path, petrel, read, write } from "./release.js";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

test("it says who signed what, or why it is refused, by keyboard and with no request", async () => {
  const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
  // Playwright intercepts file choosers only while it has a listener, and does not wait for that to take effect.
  // Without one that lasts, a key can reach the browser before `waitForEvent` does, and its chooser is lost.
  page.on("filechooser", () => {});
  await page.goto(import.meta.resolve("petrel-sig/verify.html"));
  const events = [];
  page.on("request", (request) => events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));

  for (const name of ["app", "app.pqsig", "trust"]) {
    await page.keyboard.press("Tab");
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.keyboard.press("Space")]);
    await chooser.setFiles(path(name));
  }
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  const verdict = async (state) => {
    const text = await page.locator(`#result.${state}`).innerText();
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await page.screenshot({ path: `${process.env.PETREL_SCREENSHOTS}/${state}.png`, fullPage: true });
    return text;
  };
  assert.match(await verdict("valid"), /alice.*<img\/src=x>.*bob/s);
  assert.equal(await page.locator("img").count(), 0);

  await page.setInputFiles("[name=file]", { name: "app", mimeType: "text/plain", buffer: read("changed") });
  assert.equal(await page.locator("#result").innerText(), "");
  await page.click("button");
  assert.match(await verdict("refused"), /the content is not what was signed/);
  assert.deepEqual(events, []);
});

/** A page whose boxes hold these files. */
async function opened(file, signature, keys) {
  const page = await browser.newPage();
  await page.goto(import.meta.resolve("petrel-sig/verify.html"));
  for (const [box, name] of Object.entries({ file, signature, keys })) await page.setInputFiles(`[name=${box}]`, path(name));
  return page;
}

async function check(page) {
  await page.click("button");
  return page.locator("#result.valid, #result.refused").innerText();
}

test("another name and a retired key pass only on request", async () => {
  write("renamed", read("app"));
  petrel("trust edit trust -o retired --retire bob=9");
  const page = await opened("renamed", "app.pqsig", "retired");
  assert.match(await check(page), /^Refused.*another name: "app"/s);
  await page.click("summary");
  await page.fill("[name=expected]", "app");
  assert.match(await check(page), /^Refused.*retired/s);
  await page.check("[name=allowRetired]");
  assert.match(await check(page), /^The signature is valid/);
  await page.fill("[name=expected]", "");
  await page.check("[name=anyName]");
  assert.match(await check(page), /^The signature is valid/);
});

// The browser's own protocol gives the page the events that a person would cause.
const WAYS_TO_GIVE_A_FILE = {
  async chosen(page, session, files) {
    const { result } = await session.send("Runtime.evaluate", { expression: "document.forms[0].file" });
    await session.send("DOM.setFileInputFiles", { files, objectId: result.objectId });
  },
  async dropped(page, session, files) {
    const { x, y } = await page.locator("[name=file]").boundingBox();
    const event = { x: x + 20, y: y + 20, data: { items: [], files, dragOperationsMask: 1 } };
    for (const type of ["dragEnter", "dragOver", "drop"]) await session.send("Input.dispatchDragEvent", { type, ...event });
  },
};

for (const [way, give] of Object.entries(WAYS_TO_GIVE_A_FILE)) {
  test(`no verdict stays when a changed file is ${way} at the same path`, async () => {
    write(way, "a release");
    petrel(`sign -k alice.key ${way}`);
    const page = await opened(way, `${way}.pqsig`, "alice.pub");
    assert.match(await check(page), /^The signature is valid/);
    write(way, "a relaase");
    await give(page, await page.context().newCDPSession(page), [path(way)]);
    await page.locator("#result.valid").waitFor({ state: "detached" });
    assert.match(await check(page), /^Refused/);
  });
}
