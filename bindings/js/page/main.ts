// Holds the list of files, and answers what the person does. A verdict stands only until anything changes.

import { loaded } from "../src/module.js";
import { clearOutcome, drawItems, drawNotice, drawOutcome, drawProgress } from "./drawing.js";
import { sortFile, sortText, withItems } from "./files.js";
import type { Item } from "./files.js";
import { outcomeOf } from "./outcome.js";
import { CANCELLED } from "./words.js";

const form = document.querySelector("form")!;
const field = (name: string) => form.elements.namedItem(name) as HTMLInputElement;
const [chooser, pasted] = [field("chooser"), field("pasted")];

let items: Item[] = [];
/** Settles once every change so far is in the list. */
let changes = Promise.resolve();
let running = new AbortController();
let pastes = 0;

function forgetVerdict(): void {
  running.abort();
  drawProgress();
  drawNotice("");
  clearOutcome();
}

/** Changes the list, after any change that is still being read. */
function change(next: () => Promise<Item[]> | Item[]): void {
  forgetVerdict();
  changes = changes
    .then(async () => drawItems((items = await next()), remove))
    .catch((error) => drawNotice(`Nothing was added: ${error.message}.`));
}

function remove(item: Item): void {
  change(() => items.filter((other) => other !== item));
  chooser.focus();
}

function addFiles(sorting: Promise<Item>[]): void {
  change(async () => withItems(items, await Promise.all(sorting)));
}

function addText(text: string): void {
  change(async () => {
    const item = await sortText(text, pastes ? `your pasted key ${pastes + 1}` : "your pasted key");
    if (!item) throw new Error("that was not a file, nor the whole text of a key or a signature. Copy it from its first line to its last");
    pastes += 1;
    return withItems(items, [item]);
  });
}

/** Takes a drop or a paste. A browser lets it be read only during its event. */
function addTransfer(transfer: DataTransfer): void {
  const files = [...transfer.items].filter(({ kind }) => kind === "file").flatMap((entry) => {
    const file = entry.getAsFile();
    return file ? sortFile(file, entry.webkitGetAsEntry()?.isDirectory) : [];
  });
  if (files.length > 0) addFiles(files);
  else addText(transfer.getData("text/plain"));
}

async function runCheck(confirmedName?: string): Promise<void> {
  forgetVerdict();
  const { signal } = (running = new AbortController());
  const rules = { purpose: field("purpose").value, threshold: field("threshold").valueAsNumber, allowRetired: field("allowRetired").checked };
  const onProgress = (share: number) => signal.aborted || drawProgress(share);
  onProgress(0);
  await changes;
  const outcome = await outcomeOf({ items, rules, confirmedName, signal, onProgress });
  if (signal.aborted) return;
  drawProgress();
  drawOutcome(outcome, runCheck);
}

function listen(): void {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void runCheck();
  });
  for (const type of ["input", "cancel"]) form.addEventListener(type, forgetVerdict);
  field("stop").addEventListener("click", () => {
    forgetVerdict();
    drawOutcome(CANCELLED, runCheck);
  });
  chooser.addEventListener("change", () => {
    addFiles([...chooser.files!].map((file) => sortFile(file)));
    // Otherwise a browser reports no change when the same path is chosen again.
    chooser.value = "";
  });
  // A phone's keyboard can insert what was copied without a paste.
  pasted.addEventListener("input", () => {
    if (!/-----END[^-]*-----/.test(pasted.value)) return;
    addText(pasted.value);
    pasted.value = "";
  });
  document.addEventListener("paste", (event) => {
    if ((event.target as Element).closest?.("details input")) return;
    event.preventDefault();
    addTransfer(event.clipboardData!);
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    addTransfer(event.dataTransfer!);
  });
}

const unable = document.querySelector<HTMLElement>("#unable")!;
try {
  await loaded();
  listen();
  [form.hidden, unable.hidden] = [false, true];
} catch {
  unable.textContent =
    "This page cannot check anything here, because WebAssembly is turned off or this browser is too old. " +
    "Open it in a current Chrome, Edge, Firefox or Safari, with WebAssembly allowed.";
}
