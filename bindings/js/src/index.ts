// Verifies Petrel's post-quantum signatures. This code is unaudited.

import { loadWasm } from "#load";

import { LARGEST_NUMBER, PIECE_BYTES, adopt, isBytes, piecesOf, toBytes, toFile, toFlag, toNumber } from "./arguments.js";
import type { Bytes, Data } from "./arguments.js";
import { Module } from "./module.js";
import type { Handle } from "./module.js";

export type { Bytes, Data } from "./arguments.js";
export { PetrelError } from "./module.js";
export type { ErrorKind } from "./module.js";

/** Public key files, which may each hold several keys, or one trust file. */
export type Keys = Bytes | PreparedKeys | readonly (Bytes | PreparedKeys)[];

/** Whom to trust, and what to require. A trust file's own rules hold too. */
export interface Options {
  keys: Keys;
  /** The name that it must have been signed under. The default is a `File`'s own name, and no name for other data. */
  name?: Bytes;
  /** Accepts any signed name, and so any file that the keys have signed. */
  anyName?: boolean;
  /** Counts a retired key up to its last counter, to check an old release. */
  allowRetired?: boolean;
  /** The default is `file`. */
  purpose?: string;
  minCounter?: number | bigint;
  /** How many distinct keys must have signed. The default is 1. */
  threshold?: number;
  /** The most seconds since it was signed. */
  maxAge?: number;
  /** The time as of which ages and expiry are judged. The default is now. */
  at?: Date;
  /** Hears how many bytes of a long input have been hashed. */
  onProgress?: (bytes: number) => void;
}

/** One statement that counted. In its texts, what could mislead a reader is escaped. */
export interface Signer {
  /** Only a trust file names one. */
  owner?: string;
  scheme: string;
  fingerprint: string;
  name: string;
  purpose: string;
  comment: string;
  counter: bigint;
  /** The signer's own claim, in seconds since 1970 UTC. */
  time: bigint;
}

export interface Verdict {
  /** The agreed counter, to keep as the next `minCounter`: the highest that a threshold of signers have reached. */
  counter: bigint;
  signers: Signer[];
}

/** Keys that have been checked and prepared by `prepareKeys`. */
export interface PreparedKeys {
  readonly [Symbol.toStringTag]: "PreparedKeys";
}

const OPTIONS = ["keys", "name", "anyName", "allowRetired", "purpose", "minCounter", "threshold", "maxAge", "at", "onProgress"];
const FIELDS_OF_A_SIGNER = 8;
const DEFAULT_PURPOSE = toBytes("file", "purpose");

let loading: Promise<Module> | undefined;
const loaded = (): Promise<Module> => (loading ??= loadWasm().then(Module.load));

const handles = new WeakMap<object, Handle>();
const collected = new FinalizationRegistry<Handle>(async (keys) => (await loaded()).exports.keys_free(keys));

const listOf = (keys: Keys): unknown[] => (Array.isArray(keys) ? [...keys] : [keys]);

/** A new handle to `all` these keys, which the caller frees. */
function newKeys(module: Module, all: unknown[]): Handle {
  const files = all.filter((key) => !handles.has(key as object)).map((key) => toFile(key, "each of keys"));
  const [handle] = module.call(files, (wasm) => wasm.keys_new(files.length));
  try {
    for (const other of all.flatMap((key) => handles.get(key as object) ?? [])) {
      module.call([], (wasm) => wasm.keys_join(handle, other));
    }
  } catch (error) {
    module.exports.keys_free(handle);
    throw error;
  }
  return handle;
}

/** Checks and prepares keys once, which makes each later `verify` under them faster. */
export async function prepareKeys(keys: Keys): Promise<PreparedKeys> {
  const all = listOf(keys);
  const handle = newKeys(await loaded(), all);
  const prepared = Object.freeze({ [Symbol.toStringTag]: "PreparedKeys" as const });
  handles.set(prepared, handle);
  collected.register(prepared, handle);
  return prepared;
}

/** Reads the rules at once, since the caller may change `options` later. Gives what begins their check. */
function checkOf(signature: Bytes, data: Data, options: Options): (module: Module, keys: Handle) => [check: Handle, longest: bigint] {
  if (options?.keys === undefined) throw new TypeError("the options must have keys");
  // A misspelt rule would otherwise be no rule.
  const unknown = Object.keys(options).find((option) => !OPTIONS.includes(option));
  if (unknown !== undefined) throw new TypeError(`there is no option ${unknown}`);
  const [anyName, allowRetired] = [toFlag(options.anyName, "anyName"), toFlag(options.allowRetired, "allowRetired")];
  if (anyName && options.name !== undefined) throw new TypeError("name and anyName exclude each other");
  const { name = data instanceof File && !anyName ? data.name : undefined } = options;
  const { purpose = DEFAULT_PURPOSE, minCounter = 0, threshold = 1, maxAge = LARGEST_NUMBER, at = new Date() } = options;
  if (!(at instanceof Date)) throw new TypeError("at must be a Date");
  const numbers = [
    toNumber(minCounter, "minCounter"),
    Number(toNumber(threshold, "threshold", 1n, 64n)),
    toNumber(maxAge, "maxAge"),
    toNumber(Math.floor(at.getTime() / 1000), "the seconds of at"),
  ] as const;
  const inputs = [toFile(signature, "the signature"), toBytes(purpose, "purpose")];
  if (name !== undefined) inputs.push(toFile(name, "name"));
  return (module, keys) => {
    const [check, [longest]] = module.call(inputs, (wasm) => wasm.check_begin(keys, name !== undefined, anyName, allowRetired, ...numbers));
    return [check, longest as bigint];
  };
}

/** Gives the verdict on the content so far. It frees `check`, even if it throws. */
function finish(module: Module, check: Handle, keys: Handle): Verdict {
  const [, [counter, ...fields]] = module.call([], (wasm) => wasm.check_finish(check, keys));
  const signers: Signer[] = [];
  while (fields.length > 0) {
    const [owner, scheme, fingerprint, name, purpose, comment, own, time] = fields.splice(0, FIELDS_OF_A_SIGNER);
    signers.push({ ...(owner && { owner }), scheme, fingerprint, name, purpose, comment, counter: own, time } as Signer);
  }
  return { counter: counter as bigint, signers };
}

/**
 * Checks a signature file, text or binary, against the data and the options. A stream is read only
 * once the signatures have passed, and not far past the length that was signed. It is always closed.
 *
 * Rejects with a `PetrelError`, or for a wrong argument with a `TypeError` or a `RangeError`.
 */
export async function verify(signature: Bytes, data: Data, options: Options): Promise<Verdict> {
  const close = adopt(data);
  let module: Module | undefined;
  let [keys, check]: Handle[] = [0, 0];
  try {
    const [begin, all, { onProgress }] = [checkOf(signature, data, options), listOf(options.keys), options];
    module = await loaded();
    // A handle of this call's own keeps prepared keys alive while a stream is read.
    keys = newKeys(module, all);
    const bytes = isBytes(data) ? toBytes(data, "the data") : undefined;
    const [begun, longest] = begin(module, keys);
    check = begun;
    if (bytes && bytes.length <= PIECE_BYTES) {
      module.call([bytes], (wasm) => wasm.check_update(check));
    } else {
      let hashed = 0;
      for await (const piece of piecesOf(bytes ?? data)) {
        module.call([piece], (wasm) => wasm.check_update(check));
        hashed += piece.length;
        onProgress?.(hashed);
        if (hashed > longest) break;
      }
    }
    check = 0;
    return finish(module, begun, keys);
  } finally {
    if (check) module?.exports.check_free(check);
    if (keys) module?.exports.keys_free(keys);
    close();
  }
}

/**
 * The text to hold in place of the trust file `held`, if each of `updates` follows from the one before.
 * If one does not, the `PetrelError` has the text of the `newest` version that did.
 */
export async function updateTrustFile(held: Bytes, updates: readonly Bytes[]): Promise<string> {
  if (isBytes(updates)) throw new TypeError("updates must be an array of trust files");
  const files = [held, ...updates].map((file) => toFile(file, "a trust file"));
  return (await loaded()).call(files, (wasm) => wasm.trust_update(files.length - 1))[1][0] as string;
}
