// One verification: begun on the signatures, fed the content, and finished.

import { LARGEST_NUMBER, isBytes, tagOf, toBounded, toBytes, toFile, toFlag, toNumber } from "./arguments.js";
import { PIECE_BYTES, adopt, ownNameOf, piecesOf } from "./content.js";
import { approvalOf } from "./facts.js";
import type { Approval } from "./facts.js";
import { listOf, withKeys } from "./keys.js";
import { loaded } from "./module.js";
import type { Handle, Module, Value } from "./module.js";
import type { Bytes, Data, Options } from "./types.js";

const OPTIONS = ["keys", "name", "anyName", "allowRetired", "purpose", "minCounter", "threshold", "maxAge", "at", "onProgress"];
const DEFAULT_PURPOSE = toBytes("file", "purpose");
const NO_NAME = new Uint8Array();

/** Reads the rules at once, since the caller may change `options` later. Gives what begins their check. */
function rulesOf(signature: Bytes, ownName: string, options: Options): (module: Module) => [Handle, Value[]] {
  if (options?.keys === undefined) throw new TypeError("the options must have keys");
  // A misspelt rule would otherwise be no rule.
  const unknown = Object.keys(options).find((option) => !OPTIONS.includes(option));
  if (unknown !== undefined) throw new TypeError(`there is no option ${unknown}`);
  const [anyName, allowRetired] = [toFlag(options.anyName, "anyName"), toFlag(options.allowRetired, "allowRetired")];
  const { name, purpose = DEFAULT_PURPOSE, minCounter = 0n, threshold = 1n, maxAge = LARGEST_NUMBER, at = new Date() } = options;
  if (anyName && name !== undefined) throw new TypeError("name and anyName exclude each other");
  if (tagOf(at) !== "Date") throw new TypeError("at must be a Date");
  const numbers = [
    toNumber(minCounter, "minCounter"),
    Number(toNumber(threshold, "threshold", 1n, 64n)),
    toNumber(maxAge, "maxAge"),
    toNumber(Math.floor(at.getTime() / 1000), "the seconds of at"),
  ] as const;
  const inputs = [toFile(signature, "the signature"), toBytes(purpose, "purpose"), ownName ? toBounded(ownName, "name") : NO_NAME];
  if (name !== undefined) inputs.push(toBounded(name, "name"));
  const all = listOf(options.keys);
  return (module) =>
    withKeys(module, all, (keys) =>
      module.call(inputs, (wasm) => wasm.check_begin(keys, name !== undefined, anyName, allowRetired, ...numbers)),
    );
}

/**
 * Node's SHA-2, which is several times as fast as the module's. A browser's cannot take a stream. Unlike an import, this
 * gives a bundler nothing to resolve.
 */
function platformHash(digest: Value | undefined) {
  if (digest !== "sha256" && digest !== "sha512") return undefined;
  return globalThis.process?.getBuiltinModule?.("node:crypto").createHash(digest);
}

/** Does the work of `verify`, for data that goes by `ownName`. */
export async function check(signature: Bytes, data: Data, options: Options, ownName = ownNameOf(data)): Promise<Approval> {
  const close = adopt(data);
  let module: Module | undefined;
  // Finishing frees a check, so this is 0 from then on.
  let unfinished: Handle = 0;
  try {
    const [begin, { onProgress }] = [rulesOf(signature, ownName, options), options];
    module = await loaded();
    const bytes = isBytes(data) ? toBytes(data, "the data") : undefined;
    const [handle, [longest, digest]] = begin(module);
    unfinished = handle;
    let [hash, hashed]: [ReturnType<typeof platformHash>, number] = [undefined, 0];
    if (bytes && bytes.length <= PIECE_BYTES) {
      module.call([bytes], (wasm) => wasm.check_update(handle));
    } else {
      hash = platformHash(digest);
      for await (const piece of piecesOf(bytes ?? data)) {
        if (hash) hash.update(piece);
        else module.call([piece], (wasm) => wasm.check_update(handle));
        hashed += piece.length;
        onProgress?.(hashed);
        if (hashed > (longest as bigint)) break;
      }
    }
    unfinished = 0;
    const [, values] = hash
      ? module.call([hash.digest()], (wasm) => wasm.check_finish_digest(handle, BigInt(hashed)))
      : module.call([], (wasm) => wasm.check_finish(handle));
    return approvalOf(values);
  } finally {
    if (unfinished) module?.exports.check_free(unfinished);
    close();
  }
}
