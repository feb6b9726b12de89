// Debian's two browsers, with no window.

import puppeteer from "puppeteer-core";

export function launch(name) {
  if (name === "Firefox") return puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX, timeout: 0 });
  // Chromium's sandbox does not start as root, which a container's user often is.
  return puppeteer.launch({ executablePath: process.env.CHROMIUM, args: ["--no-sandbox"], timeout: 0 });
}

/** The time limit is only for a test that is stuck, and is generous since the machine may be busy. */
export async function newPage(browser) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  return page;
}
