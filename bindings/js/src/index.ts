// Verifies Petrel's post-quantum signatures. This code is unaudited.

import { isBytes, toFile } from "./arguments.js";
import { check } from "./check.js";
import { PetrelError } from "./error.js";
import { listOf, prepare } from "./keys.js";
import { details, loaded } from "./module.js";
import type { Bytes, Data, Keys, Options, PreparedKeys, Verdict } from "./types.js";

export { PetrelError } from "./error.js";
export type { ErrorKind } from "./error.js";
export type { Bytes, Data, Keys, Options, PreparedKeys, Signer, Verdict } from "./types.js";

/** Checks and prepares keys once, which makes each later `verify` under them faster. */
export async function prepareKeys(keys: Keys): Promise<PreparedKeys> {
  const all = listOf(keys);
  return prepare(await loaded(), all);
}

/**
 * Checks the data against its signature file, or a manifest that lists it, and against the options. A stream is read only
 * once the signatures have passed, and not far past the length that was signed. It is always closed.
 *
 * Rejects with a `PetrelError`, or for a wrong argument with a `TypeError` or a `RangeError`.
 */
export async function verify(signature: Bytes, data: Data, options: Options): Promise<Verdict> {
  const { counter, signers } = await check(signature, data, options);
  return { counter, signers };
}

/**
 * The text to hold in place of the trust file `held`, if each of `updates` follows from the one before.
 * If one does not, the `PetrelError` has the text of the `newest` version that did.
 */
export async function updateTrustFile(held: Bytes, updates: readonly Bytes[]): Promise<string> {
  if (isBytes(updates)) throw new TypeError("updates must be an array of trust files");
  const files = [held, ...updates].map((file) => toFile(file, "a trust file"));
  const module = await loaded();
  try {
    return module.call(files, (wasm) => wasm.trust_update(files.length - 1))[1][0] as string;
  } catch (error) {
    if (!(error instanceof PetrelError)) throw error;
    throw new PetrelError(error.kind, error.message, details.get(error)?.[0] as string | undefined);
  }
}
