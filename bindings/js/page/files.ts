// Sorts what a person gives the page. Nothing here draws.

import { LARGEST_FILE, toFile } from "../src/arguments.js";
import { PetrelError } from "../src/error.js";
import { keyFactsOf } from "../src/facts.js";
import type { KeyFacts } from "../src/facts.js";
import { withKeys } from "../src/keys.js";
import { loaded } from "../src/module.js";

export type Role = "download" | "signature" | "key" | "secret" | "unreadable";

/** One file of the list. */
export interface Item {
  file: File;
  role: Role;
  /** What the file says that it is, in the library's words. A download says nothing. */
  kind: string;
  /** What a key holds, unless it is damaged. */
  facts?: KeyFacts;
  isPasted?: boolean;
}

/** How much of a file decides its role. */
const START_BYTES = 512;

const ROLE_OF_KIND = new Map<string, Role>([
  ["signature", "signature"],
  ["manifest", "signature"],
  ["public key", "key"],
  ["trust file", "key"],
  ["secret key", "secret"],
  ["secret verification key", "secret"],
]);

/** This decides for a file that announces nothing, such as a server's error page, or a key below a comment. */
export function roleOfName(name: string): Role {
  if (/\.(pqsig|manifest)$/i.test(name)) return "signature";
  return /\.(pub|trust)$/i.test(name) ? "key" : "download";
}

/** The file's bytes, or as many as show that it is over the limit. */
export const contentOf = (file: File): Promise<ArrayBuffer> => file.slice(0, LARGEST_FILE + 1).arrayBuffer();

export async function describeKeys(content: ArrayBuffer): Promise<KeyFacts> {
  const module = await loaded();
  return withKeys(module, [content], (keys) => keyFactsOf(module.call([], (wasm) => wasm.keys_describe(keys))[1]));
}

/** Whether `error` comes from a file that cannot be used, and not from a fault of the page. */
export const isAboutFile = (error: unknown): error is Error =>
  [PetrelError, RangeError, DOMException].some((type) => error instanceof type);

async function itemOf(file: File, usualRole: Role): Promise<Item> {
  const item: Item = { file, role: "unreadable", kind: "" };
  try {
    const start = toFile(await file.slice(0, START_BYTES).arrayBuffer(), "a file");
    [item.kind] = (await loaded()).call([start], (wasm) => wasm.file_kind())[1] as string[];
    item.role = ROLE_OF_KIND.get(item.kind) ?? (file.size > LARGEST_FILE ? "download" : usualRole);
    if (item.role === "key") item.facts = await describeKeys(await contentOf(file));
  } catch (error) {
    // The check reads the file again, and then says what is wrong with it.
    if (!isAboutFile(error)) throw error;
  }
  return item;
}

export async function sortFile(file: File, isFolder = false): Promise<Item> {
  return isFolder ? { file, role: "unreadable", kind: "folder" } : itemOf(file, roleOfName(file.name));
}

/** Gives nothing for text that is no key and no signature. A key may stand within a message. */
export async function sortText(text: string, name: string): Promise<Item | undefined> {
  const item = await itemOf(new File([text], name), "key");
  return item.facts || ROLE_OF_KIND.has(item.kind) ? { ...item, isPasted: true } : undefined;
}

/** A file that is given again takes its own place, since it may have changed. */
export function withItems(items: readonly Item[], added: readonly Item[]): Item[] {
  return [...items.filter((old) => !added.some(({ file }) => file.name === old.file.name)), ...added];
}
