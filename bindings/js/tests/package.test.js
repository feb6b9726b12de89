// The package as a user installs it, against signatures from the command.

import assert from "node:assert/strict";
import { createReadStream, openAsBlob, readFileSync, truncateSync } from "node:fs";
import { test } from "node:test";

import { PetrelError, prepareKeys, updateTrustFile, verify } from "petrel-sig";

import { path, petrel, read, write } from "./release.js";

const [signature, content, trust] = ["app.pqsig", "app", "trust"].map(read);
const data = new File([content], "app");
const refused = (promise, kind) => assert.rejects(promise, (error) => error instanceof PetrelError && error.kind === kind);

test("two of three under a trust file give their owners and the agreed counter", async () => {
  const { counter, signers } = await verify(signature.toString(), "a release", { keys: [trust.toString()], name: "app" });
  assert.equal(counter, 7n);
  const facts = signers.map(({ owner, name, counter, comment }) => [owner, name, counter, comment]);
  assert.deepEqual(facts, [["alice", "app", 7n, "<img/src=x>"], ["bob", "app", 9n, ""]]);
  assert.equal(signers[0].fingerprint, JSON.parse(petrel("inspect --json alice.pub")).fingerprint);
  await refused(verify(signature, read("changed"), { keys: trust, name: "app" }), "ContentChanged");
});

test("each rule holds on both sides, and is named", async () => {
  const keys = await prepareKeys([read("alice.pub"), read("bob.pub")]);
  const { time } = (await verify(signature, data, { keys })).signers[1];
  const after = (seconds) => new Date((Number(time) + seconds) * 1000);
  for (const [passing, failing, kind] of [
    [{ name: "app" }, { name: "" }, "WrongName"],
    [{ purpose: "file" }, { purpose: "firmware" }, "WrongPurpose"],
    [{ purpose: "file" }, { purpose: "a b" }, "Argument"],
    [{ minCounter: 9 }, { minCounter: 2n ** 63n }, "CounterTooLow"],
    [{ threshold: 2 }, { threshold: 3 }, "TooFewSigners"],
    [{ maxAge: 60, at: after(60) }, { maxAge: 60, at: after(61) }, "Stale"],
    [{ keys: [read("carol.pub"), keys] }, { keys: read("carol.pub") }, "UnknownSigner"],
    [{ keys: [await prepareKeys(trust)] }, { keys: [trust, keys] }, "Argument"],
    [{ keys: `\ufeff${trust}` }, { keys: read("alice.key") }, "Malformed"],
  ]) {
    await verify(signature, data, { keys, ...passing });
    await refused(verify(signature, data, { keys, ...failing }), kind);
  }
  await refused(verify(signature.subarray(0, 200), data, { keys }), "Malformed");
});

test("a File has a name, and other data has none", async () => {
  const keys = trust;
  for (const other of [new File([content], "app-2"), content, "a release", new Blob([content])]) {
    await assert.rejects(verify(signature, other, { keys }), { kind: "WrongName", message: /"app"/ });
    await verify(signature, other, { keys, name: "app" });
    await verify(signature, other, { keys, anyName: true });
  }
});

test("a caller's mistake is named, and not taken for tampering", async () => {
  const keys = trust;
  await assert.rejects(verify(signature, data), /must have keys/);
  await assert.rejects(verify(signature, data, { keys, at: Date.now() }), /must be a Date/);
  await assert.rejects(verify(signature, new Response(content), { keys, name: "app" }), /a Blob or a stream/);
  await assert.rejects(verify(signature, createReadStream(path("app"), "utf8"), { keys, name: "app" }), /no encoding/);
  await assert.rejects(updateTrustFile(trust, trust), /an array/);
});

test("a wrong argument never loosens a rule", async () => {
  const rules = [{ minCounter: -1 }, { minCounter: 2n ** 64n }, { minCounter: "10" }, { minCounter: NaN }];
  for (const rule of [...rules, { threshold: 0 }, { threshold: 2 ** 32 + 1 }, { at: new Date(NaN) }]) {
    await assert.rejects(verify(signature, data, { keys: trust, ...rule }), RangeError);
  }
  for (const rule of [{ anyName: "false" }, { allowRetired: 1 }, { anyName: true, name: "other" }]) {
    await assert.rejects(verify(signature, data, { keys: trust, ...rule }), TypeError);
  }
  for (const options of [{}, { keys: trust, min_counter: 10 }, { keys: trust, name: 1 }, { keys: [{}] }]) {
    await assert.rejects(verify(signature, data, options), TypeError);
  }
  await assert.rejects(verify(signature, [1, 2], { keys: trust, name: "app" }), TypeError);
});

test("an update revokes a key, and needs its signatures", async () => {
  petrel("trust edit trust -o next --revoke bob --expires 2200-01-01T00:00:00Z");
  petrel("trust sign next -k alice.key --yes");
  await refused(updateTrustFile(trust, [read("next")]), "BadUpdate");
  petrel("trust sign next -k carol.key --yes");
  const keys = await updateTrustFile(trust, [read("next")]);
  await refused(verify(signature, data, { keys }), "KeyRevoked");
  await refused(verify(signature, data, { keys, at: new Date("2200-01-01") }), "TrustExpired");

  petrel("trust edit next -o unsigned --threshold 1");
  await assert.rejects(updateTrustFile(trust, [read("unsigned"), read("next")]), { kind: "BadUpdate", newest: keys });
});

test("each scheme verifies, unless it is insecure", async () => {
  const frozen = `${process.env.PETREL_FROZEN}/v1`;
  const message = readFileSync(`${frozen}/message`);
  write("pass", "frozen");
  const schemes = JSON.parse(petrel("schemes --json"));
  for (const { name, status, stateful } of schemes) {
    const stored = (suffix) => readFileSync(`${frozen}/${name}.${suffix}`);
    const made = `key public ${frozen}/${name}.key -o - --passphrase-file pass --allow-insecure`;
    const verdict = verify(stored("pqsig"), message, { anyName: true, keys: stateful ? stored("pub") : petrel(made) });
    if (status === "insecure") await refused(verdict, "Insecure");
    else assert.equal((await verdict).signers[0].scheme, name);
  }
  assert.ok(schemes.length > 40);
});

test("a gibibyte streams through little memory", async () => {
  write("large", "");
  truncateSync(path("large"), 2 ** 30);
  petrel("sign -k alice.key large --binary");
  let [heard, mostMemory] = [0, 0];
  const before = process.memoryUsage.rss();
  const onProgress = (bytes) => ([heard, mostMemory] = [bytes, Math.max(mostMemory, process.memoryUsage.rss())]);
  const stream = createReadStream(path("large"), { highWaterMark: 1 << 20 });
  await verify(read("large.pqsig"), stream, { keys: read("alice.pub"), name: "large", onProgress });
  assert.ok(heard === 2 ** 30 && mostMemory - before < 2 ** 27, `${mostMemory - before} bytes more`);
});

test("streams may interleave, and an endless one is cut off", async () => {
  async function* endless() {
    for (;;) yield content;
  }
  const blob = await openAsBlob(path("app"));
  const sources = [blob, blob.stream(), createReadStream(path("app"), { highWaterMark: 2 })];
  await Promise.all([
    ...sources.map((source) => verify(signature, source, { keys: trust, name: "app" })),
    refused(verify(signature, endless(), { keys: trust, name: "app" }), "ContentChanged"),
  ]);
});

test("a stream's own error is passed on, and a stream that is not read is closed", async () => {
  await assert.rejects(verify(signature, createReadStream(path("missing")), { keys: trust, name: "app" }), { code: "ENOENT" });
  const unread = createReadStream(path("app"));
  await refused(verify(signature, unread, { keys: trust, name: "app", minCounter: 99 }), "CounterTooLow");
  assert.ok(unread.destroyed);
  const [branch] = new ReadableStream({ pull: (stream) => stream.enqueue(content) }).tee();
  await refused(verify(signature, branch, { keys: trust, name: "app" }), "ContentChanged");
});

test("the rules are those at the time of the call", async () => {
  const options = { keys: trust, minCounter: 99 };
  const verdict = verify(signature, data, options);
  options.minCounter = 0;
  await refused(verdict, "CounterTooLow");
});

test("updates may come in any iterable", async () => {
  await refused(updateTrustFile(trust, new Set(["not a trust file"])), "Malformed");
});
