// Turns the listed files into one of three verdicts. The library decides; nothing here draws.

import { check } from "../src/check.js";
import { piecesOf } from "../src/content.js";
import { PetrelError } from "../src/error.js";
import type { Approval } from "../src/facts.js";
import type { Options } from "../src/types.js";
import { contentOf, describeKeys, roleOfName } from "./files.js";
import type { Item, Role } from "./files.js";
import * as words from "./words.js";
import type { Outcome, Trusted } from "./words.js";

export interface Request {
  items: readonly Item[];
  rules: Pick<Options, "purpose" | "threshold" | "allowRetired">;
  /** The signed name that the person has said is the one they want. */
  confirmedName?: string;
  signal: AbortSignal;
  onProgress(share: number): void;
}

/** The longest that hashing may keep the page from answering, in milliseconds. */
const TURN = 25;

/** Ends a check early, with its verdict. */
class Stop {
  constructor(readonly outcome: Outcome) {}
}

/** Lets the browser draw and take input. A timer would be slowed in a hidden tab. */
function pause(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).finally(() => port1.close());
}

async function* read(file: File, { signal, onProgress }: Request): AsyncGenerator<Uint8Array> {
  let [turnStart, length] = [performance.now(), 0];
  try {
    // Chromium's stream gives no error for an empty file that is gone or has changed.
    await file.slice(0, 1).arrayBuffer();
    for await (const piece of piecesOf(file)) {
      yield piece;
      length += piece.length;
      if (performance.now() - turnStart < TURN) continue;
      onProgress(length / file.size);
      await pause();
      if (signal.aborted) break;
      turnStart = performance.now();
    }
  } catch {
    throw new Stop(words.unreadable(file.name));
  }
  if (signal.aborted) throw new Stop(words.CANCELLED);
  if (length !== file.size) throw new Stop(words.unreadable(file.name));
}

async function readWhole({ file }: Item): Promise<ArrayBuffer> {
  return contentOf(file).catch(() => Promise.reject(new Stop(words.unreadable(file.name))));
}

/** The one download, the one signature and the keys. */
function choose(items: readonly Item[]): [Item, Item, Item[]] {
  const all = (role: Role) => items.filter((item) => item.role === role);
  const [[secret], [unreadable], downloads, signatures, keys] = (["secret", "unreadable", "download", "signature", "key"] as const).map(all);
  const namesOf = (some: Item[]) => some.map(({ file }) => file.name);
  if (secret) throw new Stop(words.secret(secret.file.name));
  if (unreadable) throw new Stop((unreadable.kind === "folder" ? words.folder : words.unreadable)(unreadable.file.name));
  const missing = (["download", "signature", "key"] as const).filter((role) => all(role).length === 0);
  if (missing.length > 0) throw new Stop(words.missing(missing));
  if (downloads.length > 1) throw new Stop(words.several("download", namesOf(downloads)));
  if (signatures.length > 1) throw new Stop(words.several("signature", namesOf(signatures)));
  // Whoever serves a false download could serve its key too, under a name that does not look like one.
  const disguised = keys.find(({ file, isPasted }) => !isPasted && roleOfName(file.name) !== "key");
  if (disguised && keys.length > 1) throw new Stop(words.disguisedKey(disguised.file.name));
  return [downloads[0], signatures[0], keys];
}

async function trustedOf(item: Item, content: ArrayBuffer): Promise<Trusted> {
  try {
    return { name: item.file.name, ...(await describeKeys(content)) };
  } catch (error) {
    throw new Stop(words.unusable("key", item.file.name, error as Error));
  }
}

/** The name that this content was signed under, unless its signers disagree. */
function signedNameOf({ paths, signers }: Approval): string | undefined {
  if (paths.length > 0) return paths[0];
  return signers.every(({ name }) => name === signers[0].name) ? signers[0].name : undefined;
}

async function judge(request: Request): Promise<Outcome> {
  const [{ file }, signatureItem, keyItems] = choose(request.items);
  const [signature, ...keys] = await Promise.all([signatureItem, ...keyItems].map(readWhole));
  const trusted = await Promise.all(keyItems.map((item, index) => trustedOf(item, keys[index])));
  const context = { download: file.name, signature: signatureItem.file.name, trusted, purpose: request.rules.purpose ?? "file" };
  const attempt = (anyName: boolean) =>
    check(signature, read(file, request), { ...request.rules, keys, anyName }, file.name).catch((error) => {
      if (error instanceof PetrelError) return error;
      throw error;
    });

  const result = await attempt(false);
  if (!(result instanceof PetrelError)) return words.valid(context, result);
  if (result.kind !== "WrongName") return words.refused(context, result);
  // Only a file that passes every other rule is worth asking the person about.
  const renamed = await attempt(true);
  if (renamed instanceof PetrelError) return words.refused(context, renamed, result);
  const name = signedNameOf(renamed);
  if (name === undefined) return words.refused(context, result);
  return name === request.confirmedName ? words.valid(context, renamed, name) : words.renamed(context, result, name);
}

export async function outcomeOf(request: Request): Promise<Outcome> {
  try {
    return await judge(request);
  } catch (error) {
    return error instanceof Stop ? error.outcome : words.failed(error as Error);
  }
}
