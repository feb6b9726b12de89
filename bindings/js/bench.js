// Times the package beside its peers, in turns, and prints the median of each round's ratio. Run ./build first:
//   PETREL_COMMAND=/path/to/petrel node bench.js [ROUNDS]

import { createHash, randomBytes } from "node:crypto";

import { ml_dsa44 } from "@noble/post-quantum/ml-dsa.js";

import { prepareKeys, verify } from "./dist/index.js";
import { petrel, read, write } from "./tests/release.js";

const rounds = Number(process.argv[2] ?? 15);
const median = (all) => all.toSorted((a, b) => a - b)[all.length >> 1];

/** In microseconds of processor time, which other programs disturb less than they do the clock. */
async function timed(run) {
  const start = process.cpuUsage();
  await run();
  const { user, system } = process.cpuUsage(start);
  return user + system;
}

async function compare(work, ours, theirs, { calls = 1, warmUp = 1 } = {}) {
  const pairs = [];
  for (let round = 0; round < warmUp + rounds; round++) pairs.push([(await timed(ours)) / calls, (await timed(theirs)) / calls]);
  pairs.splice(0, warmUp);
  const ratio = median(pairs.map(([a, b]) => a / b));
  const [a, b] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])).toFixed(0));
  console.log(`${work}: ${ratio.toFixed(2)} of its time, ${(1 / ratio).toFixed(2)} times its speed (${a} µs against ${b})`);
}

const keys = await prepareKeys(read("alice.pub"));
const messages = Array.from({ length: 256 }, (_, number) => new Uint8Array(32).fill(number));
messages.forEach((message, number) => write(`${number}`, message));
petrel(`sign -k alice.key --binary ${[...messages.keys()].join(" ")}`);
const ours = messages.map((_, number) => read(`${number}.pqsig`));
const { publicKey, secretKey } = ml_dsa44.keygen();
const theirs = messages.map((message) => ml_dsa44.sign(message, secretKey));
const each = (run) => async () => {
  for (const number of messages.keys()) if (!(await run(number))) throw new Error("a signature was refused");
};
await compare(
  "a whole call, beside @noble/post-quantum's ML-DSA-44",
  each((number) => verify(ours[number], messages[number], { keys, name: `${number}` })),
  each((number) => ml_dsa44.verify(theirs[number], messages[number], publicKey)),
  { calls: messages.length, warmUp: 10 },
);

const large = randomBytes(128 << 20);
write("large", large);
function verifier(digest, dataOf) {
  petrel(`sign -k alice.key large --digest ${digest} -o ${digest}.pqsig --replace`);
  const signature = read(`${digest}.pqsig`);
  return () => verify(signature, dataOf(), { keys, name: "large" });
}
for (const digest of ["sha256", "sha512"]) {
  await compare(`128 MiB under ${digest}, beside node:crypto`, verifier(digest, () => large), () => createHash(digest).update(large).digest());
}
const pieces = Array.from({ length: large.length >> 16 }, (_, number) => large.subarray(number << 16, (number + 1) << 16));
const blob = new Blob([large]);
for (const [form, dataOf] of Object.entries({ stream: () => ReadableStream.from(pieces), Blob: () => blob })) {
  await compare(`128 MiB under blake3 as a ${form}, beside WebCrypto's SHA-256`, verifier("blake3", dataOf), () => crypto.subtle.digest("SHA-256", large));
}
