// Times a verification beside @noble/post-quantum's ML-DSA-44. Run ./build first, and name the command:
//   PETREL_COMMAND=/path/to/petrel node bench.js

import { ml_dsa44 } from "@noble/post-quantum/ml-dsa.js";

import { prepareKeys, verify } from "./dist/index.js";
import { petrel, read, write } from "./tests/release.js";

const messages = Array.from({ length: 256 }, (_, number) => new Uint8Array(32).fill(number));
messages.forEach((message, number) => write(`${number}`, message));
petrel(`sign -k alice.key --binary ${[...messages.keys()].join(" ")}`);
const [ours, keys] = [messages.map((_, number) => read(`${number}.pqsig`)), await prepareKeys(read("alice.pub"))];
const { publicKey, secretKey } = ml_dsa44.keygen();
const theirs = messages.map((message) => ml_dsa44.sign(message, secretKey));

const contenders = {
  "petrel-sig, solmae-512+ed25519": (number) => verify(ours[number], messages[number], { keys, name: `${number}` }),
  "@noble/post-quantum, ML-DSA-44": (number) => ml_dsa44.verify(theirs[number], messages[number], publicKey),
};
const times = new Map(Object.keys(contenders).map((name) => [name, []]));
for (let round = 0; round < 15; round++) {
  for (const [name, run] of Object.entries(contenders)) {
    const start = performance.now();
    for (const number of messages.keys()) if (!(await run(number))) throw new Error(`${name} refused`);
    times.get(name).push(((performance.now() - start) * 1000) / messages.length);
  }
}
for (const [name, all] of times) console.log(`${name}: ${all.sort((a, b) => a - b)[7].toFixed(1)} µs`);
