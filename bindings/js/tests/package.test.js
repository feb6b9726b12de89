// The package as a user installs it, against signatures from the command.

import assert from "node:assert/strict";
import { createReadStream, openAsBlob, readFileSync, truncateSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { PetrelError, prepareKeys, updateTrustFile, verify } from "petrel-sig";

import { path, petrel, read, write } from "./release.js";

const [signature, content, trust] = ["app.pqsig", "app", "trust"].map(read);
const data = new File([content], "app");
const refused = (promise, kind) => assert.rejects(promise, (error) => error instanceof PetrelError && error.kind === kind);

// This comes first, while the module has not been loaded.
test("a failed load is not remembered, and is not taken for a refusal or a wrong argument", async (context) => {
  context.mock.method(WebAssembly, "instantiate", () => Promise.reject(new TypeError("no memory")), { times: 1 });
  await assert.rejects(verify(signature, data, { keys: trust }), { name: "Error", message: /could not start.*no memory/ });
  await verify(signature, data, { keys: trust });
});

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

test("a manifest gives a File by its name, and other data by its path", async () => {
  const [manifest, keys] = [read("app.manifest"), read("app.trust")];
  const { counter, signers } = await verify(manifest, new File(["notes"], "notes.txt"), { keys });
  assert.deepEqual([counter, ...signers.map(({ owner, project }) => `${owner} ${project}`)], [7n, "carol app", "alice app"]);
  await verify(manifest, createReadStream(path("dist/docs/notes.txt")), { keys, name: "docs/notes.txt" });
  await verify(manifest, "notes", { keys, anyName: true });
  await refused(verify(manifest, "notes", { keys }), "WrongName");
  await refused(verify(manifest, "notes", { keys, name: "app.tar" }), "ContentChanged");
  await refused(verify(read("half.manifest"), "notes", { keys, anyName: true }), "TooFewSigners");
  petrel("trust new -o other.trust --name other --threshold 1 -p alice.pub");
  await refused(verify(manifest, "notes", { keys: read("other.trust"), anyName: true }), "WrongProject");
});

test("UTF-16 text gives the command's verdict, and a name or content is never decoded", async () => {
  const little = (text) => Buffer.from(text, "utf16le");
  for (const [encode, passes] of [
    [(text) => little(`\ufeff${text}`), true],
    [(text) => little(`\ufeff${text}`).swap16(), true],
    [(text) => little(`\ufeff\ufeff${text}`), false],
    [(text) => Buffer.concat([little(`\ufeff${text}`), Buffer.of(0)]), false],
    [little, false],
  ]) {
    for (const name of ["app.trust", "app.manifest"]) write(`wide-${name}`, encode(read(name).toString()));
    const command = async () => petrel("verify -p wide-app.trust -s wide-app.manifest dist/app.tar");
    const ours = verify(read("wide-app.manifest"), "version 1.0", { keys: read("wide-app.trust"), name: "app.tar" });
    const verdicts = await Promise.allSettled([command(), ours]);
    assert.deepEqual(verdicts.map(({ status }) => status === "fulfilled"), [passes, passes]);
  }
  const wide = little(`\ufeff${read("alice.pub")}`);
  write("wide", wide);
  petrel("sign -k alice.key wide");
  await verify(read("wide.pqsig"), wide, { keys: wide, name: "wide" });
});

test("Node's SHA-2 and the module's agree, alone or beside another digest", async (context) => {
  const long = Buffer.alloc(2 ** 18 + 1, "content");
  const changed = Buffer.concat([long.subarray(0, -1), Buffer.from("!")]);
  write("long", long);
  petrel("sign -k alice.key long --digest sha256 -o sha256.pqsig");
  petrel("sign -k alice.key long --digest sha512 -o sha512.pqsig");
  petrel("sign -k bob.key long --digest blake3 -o blake3.pqsig");
  petrel("merge sha512.pqsig blake3.pqsig -o mixed.pqsig");
  const platform = context.mock.method(process, "getBuiltinModule");
  for (const hasPlatform of [true, false]) {
    if (!hasPlatform) platform.mock.restore();
    const saved = process.getBuiltinModule;
    if (!hasPlatform) process.getBuiltinModule = undefined;
    for (const [digest, threshold] of [["sha256", 1], ["sha512", 1], ["mixed", 2]]) {
      const judged = (data) => verify(read(`${digest}.pqsig`), data, { keys: [read("alice.pub"), read("bob.pub")], name: "long", threshold });
      await judged(long);
      for (const other of [changed, new Blob([long, "!"]), new Blob([])]) await refused(judged(other), "ContentChanged");
    }
    process.getBuiltinModule = saved;
  }
  assert.equal(platform.mock.callCount(), 8);
});

test("a Blob is read to its end, though Node gives its size modulo 4 GiB", async () => {
  write("padded", content);
  truncateSync(path("padded"), 2 ** 32 + content.length);
  await refused(verify(signature, await openAsBlob(path("padded")), { keys: trust, name: "app" }), "ContentChanged");
});

test("a Date and bytes may come from another realm", async () => {
  const [at, buffer] = runInNewContext("[new Date(), Uint8Array.from(content).buffer]", { content });
  await verify(signature, buffer, { keys: trust, name: "app", at, maxAge: 3600 });
});
