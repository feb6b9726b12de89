// Runs conformance/vectors, the folder that PETREL_VECTORS names, in Node.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

import { PetrelError, updateTrustFile, verify } from "petrel-sig";

import { petrel, read } from "./release.js";

const folder = process.env.PETREL_VECTORS;

/** The key's own bytes, which follow the container's header, the scheme's name and their length. */
function keyOfSeed({ scheme, seed }) {
  petrel(`keygen --scheme ${scheme} --seed-file - --no-passphrase -o ${scheme}`, Buffer.from(seed, "hex"));
  const digits = read(`${scheme}.pub`).toString().split("-----")[2];
  return Buffer.from(digits, "base64").subarray(13 + 1 + scheme.length + 4, -8);
}

function load(name) {
  const { slow, shared, cases } = JSON.parse(readFileSync(`${folder}/${name}`));
  const decoded = {};
  function bytes(value) {
    if (typeof value === "string") return Buffer.from(value, "hex");
    if (Array.isArray(value)) return Buffer.concat(value.map(bytes));
    if ("text" in value) return Buffer.from(value.text);
    if ("seed" in value) return keyOfSeed(value);
    return (decoded[value.shared] ??= bytes(shared[value.shared])).subarray(value.start, value.end);
  }
  return { cases: slow ? [] : cases, bytes };
}

const versionOf = (text) => text?.match(/\nversion (\d+)/)[1];

async function resultOf(vector, bytes) {
  if (vector.type === "update") {
    return versionOf(await updateTrustFile(bytes(vector.trust_file), vector.updates.map(bytes)));
  }
  const { at, min_counter = 0, max_age, any_name: anyName, allow_retired: allowRetired, ...rules } = vector.policy;
  const keys = (vector.keys ?? [vector.trust_file]).map(bytes);
  const numbers = { at: new Date(at * 1000), minCounter: BigInt(min_counter), maxAge: max_age };
  const data = vector.own_name ? new File([bytes(vector.content)], vector.own_name) : bytes(vector.content);
  return String((await verify(bytes(vector.signature), data, { ...rules, ...numbers, keys, anyName, allowRetired })).counter);
}

async function judge(vector, bytes) {
  try {
    return { verdict: "Valid", result: await resultOf(vector, bytes) };
  } catch (error) {
    if (!(error instanceof PetrelError)) throw error;
    return { verdict: error.kind, message: error.message, result: versionOf(error.newest) };
  }
}

test("each vector of a file or an update gets its verdict", async (context) => {
  const isOffered = ({ type }) => ["file", "update"].includes(type);
  const wrong = [];
  let count = 0;
  for (const name of readdirSync(folder)) {
    const { cases, bytes } = load(name);
    for (const vector of cases.filter(isOffered)) {
      const { verdict, result } = await judge(vector, bytes);
      if (verdict !== vector.verdict || result !== (vector.result ?? result)) {
        wrong.push(`${name}: ${vector.name}: ${verdict} ${result}`);
      }
      count += 1;
    }
  }
  context.diagnostic(`ran ${count} cases`);
  assert.deepEqual(wrong, []);
  assert.ok(count >= 400);
});
