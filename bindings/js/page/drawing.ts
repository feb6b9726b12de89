// Draws the list and the verdict. Whatever a file or a signer chose enters the page as text alone.

import type { Item } from "./files.js";
import { HEADINGS, labelOf, shown } from "./words.js";
import type { Outcome } from "./words.js";

const list = document.querySelector<HTMLElement>("#files")!;
const result = document.querySelector<HTMLElement>("#result")!;
const working = document.querySelector<HTMLElement>("#working")!;
const notice = document.querySelector<HTMLElement>("#notice")!;

function element(tag: string, ...children: (string | Node)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const button = (label: string, onclick: () => void) => Object.assign(element("button", label), { type: "button", onclick });

export function drawItems(items: readonly Item[], remove: (item: Item) => void): void {
  const rows = items.map((item) => {
    const [[role, remark], name] = [labelOf(item), shown(item.file.name)];
    const remover = button("Remove", () => remove(item));
    remover.setAttribute("aria-label", `Remove ${name}`);
    return element("li", element("div", element("b", `${role}: `), element("bdi", name), element("small", remark)), remover);
  });
  list.replaceChildren(...rows);
}

export function drawNotice(text: string): void {
  notice.textContent = text;
}

/** Shows the share that has been read, or with none that no check is running. */
export function drawProgress(share?: number): void {
  const isStarting = working.hidden && share !== undefined;
  working.hidden = share === undefined;
  working.querySelector("progress")!.value = share ?? 0;
  if (isStarting) working.scrollIntoView({ block: "nearest" });
}

export function clearOutcome(): void {
  result.className = "";
  result.replaceChildren();
}

export function drawOutcome({ state, finding, nextStep, cause, offer, statements }: Outcome, confirm: (name: string) => void): void {
  const parts = [element("h2", HEADINGS[state]), element("p", finding), element("p", element("b", "What to do: "), nextStep)];
  if (offer) parts.push(button(offer.label, () => confirm(offer.name)));
  if (cause) parts.push(element("small", `Cause: ${cause}.`));
  for (const terms of statements ?? []) {
    parts.push(element("dl", ...terms.flatMap(([term, value]) => [element("dt", term), element("dd", value)])));
  }
  result.className = state;
  result.replaceChildren(...parts);
  result.focus({ preventScroll: true });
  result.scrollIntoView({ block: result.offsetHeight > innerHeight ? "start" : "nearest" });
}
