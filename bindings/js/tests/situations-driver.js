// Makes one call of bindings/situations/run.py with the JavaScript package.

import { readFileSync, writeFileSync } from "node:fs";

import { PetrelError, updateTrustFile, verify } from "petrel-sig";

const [verb, trust, ...paths] = process.argv.slice(2);
const [keys, ...files] = [trust, ...paths].map((path) => readFileSync(path));
try {
  if (verb === "update") {
    writeFileSync(trust, await updateTrustFile(keys, files));
    console.log("Valid");
  } else {
    const data = verb === "verify-file" ? new File(files, paths[0]) : files[0];
    const { counter } = await verify(readFileSync(`${paths[0]}.pqsig`), data, { keys });
    console.log(`Valid ${counter}`);
  }
} catch (error) {
  if (!(error instanceof PetrelError)) throw error;
  if (error.newest) writeFileSync(trust, error.newest);
  console.log(error.kind, error.message);
}
