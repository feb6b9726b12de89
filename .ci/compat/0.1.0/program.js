// The names and options that the manual of version 0.1.0 shows.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { PetrelError, prepareKeys, updateTrustFile, verify } from "petrel-sig";

const [signature, data] = [readFileSync("app.tar.pqsig"), readFileSync("app.tar")];
const trust = await updateTrustFile(readFileSync("app.trust"), [readFileSync("downloads/app-2.trust")]);
assert.match(trust, /^version 2$/m);

const keys = await prepareKeys([trust]);
const options = { keys, name: "app.tar", purpose: "file", minCounter: 7, threshold: 1, maxAge: 86400, onProgress() {} };
for (const content of [data, data.toString(), new Blob([data]), new Blob([data]).stream()]) {
  const { counter, signers } = await verify(signature, content, options);
  const [{ owner, scheme, fingerprint, name, purpose, comment, time }] = signers;
  assert.deepEqual([counter, signers[0].counter, typeof time, fingerprint.length], [7n, 7n, "bigint", 64]);
  assert.deepEqual([owner, scheme, name, purpose, comment], ["release", "solmae-512+ed25519", "app.tar", "file", ""]);
}

for (const [kind, changed, content = data] of [
  ["ContentChanged", {}, "another release"],
  ["UnknownSigner", { keys: [readFileSync("device.pub")] }],
  ["TooFewSigners", { threshold: 2 }],
  ["WrongName", { name: "other.tar" }],
  ["WrongPurpose", { purpose: "firmware" }],
  ["CounterTooLow", { minCounter: 8 }],
  ["Stale", { at: new Date("2200-01-01") }],
  ["Malformed", { keys: ["no key"] }],
  ["Argument", { purpose: "two words" }],
]) {
  const isRefusal = (error) => error instanceof PetrelError && error.kind === kind;
  await assert.rejects(verify(signature, content, { ...options, ...changed }), isRefusal, kind);
}
