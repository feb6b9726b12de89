// Whatever a file or a signer chose enters the page through `textContent` alone.

import { PetrelError, verify } from "../src/index.js";
import type { ErrorKind, Signer } from "../src/index.js";

const form = document.querySelector("form")!;
const progress = document.querySelector("progress")!;
const result = document.querySelector<HTMLElement>("#result")!;
const button = form.querySelector("button")!;
const field = (name: string) => form.elements.namedItem(name) as HTMLInputElement;

const NEXT_STEPS: Partial<Record<ErrorKind, string>> = {
  UnknownSigner: "Get the signer's key from a source that you trust, not from beside the file.",
  WrongName: "It may be another release. Give the signed name under More rules only if that is the file you want.",
  KeyRetired: "Get a newer signature. Count retired keys under More rules only to check an old release.",
  WrongPurpose: "Change the purpose under More rules only if that is the one you mean.",
  TrustExpired: "Get the project's newer trust file.",
  Malformed: "Check that each file is in the right box.",
  Argument: "Check the keys and the rules.",
  UnknownScheme: "Try a newer version of this page.",
};

function element(tag: string, text: string): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function describe(signer: Signer): HTMLElement {
  const list = document.createElement("dl");
  const date = new Date(Number(signer.time) * 1000);
  for (const [term, text] of [
    ["Signed by", signer.owner],
    ["Key", signer.fingerprint],
    ["Scheme", signer.scheme],
    ["Name", signer.name],
    ["Counter", String(signer.counter)],
    ["Dated", date.toUTCString()],
    ["Comment", signer.comment],
  ]) {
    if (text) list.append(element("dt", term!), element("dd", text));
  }
  return list;
}

function show(state: "" | "valid" | "refused", ...parts: HTMLElement[]): void {
  result.className = state;
  result.replaceChildren(...parts);
}

async function check(): Promise<void> {
  const [file] = field("file").files!;
  const [signature] = field("signature").files!;
  Object.assign(progress, { max: file.size || 1, value: 0 });
  const { signers } = await verify(await signature.arrayBuffer(), file, {
    keys: await Promise.all([...field("keys").files!].map((key) => key.arrayBuffer())),
    name: field("expected").value || undefined,
    anyName: field("anyName").checked,
    allowRetired: field("allowRetired").checked,
    purpose: field("purpose").value,
    threshold: field("threshold").valueAsNumber,
    onProgress: (bytes) => (progress.value = bytes),
  });
  show("valid", element("h2", "The signature is valid"), element("p", file.name), ...signers.map(describe));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  show("", element("p", "Checking…"));
  // The files cannot change under a check, so a verdict is always about those that are shown.
  [form.inert, progress.hidden] = [true, false];
  try {
    await check();
  } catch (error) {
    const nextStep = (error instanceof PetrelError && NEXT_STEPS[error.kind]) || "Do not trust the file.";
    show("refused", element("h2", "Refused"), element("p", `The reason: ${(error as Error).message}.`), element("p", nextStep));
  }
  [form.inert, progress.hidden] = [false, true];
  button.focus();
});

// When a file is chosen or dropped at the path of the last one, Chromium fires no `input`, although
// its content may have changed.
for (const type of ["input", "cancel", "drop"]) form.addEventListener(type, () => show(""));

// A file that misses its box would otherwise be opened in place of the page.
for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!(event.target instanceof HTMLInputElement)) event.preventDefault();
  });
}
