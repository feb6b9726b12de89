// A release that the command has signed, in a folder of its own.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folder = mkdtempSync(join(tmpdir(), "petrel-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const path = (name) => join(folder, name);
export const read = (name) => readFileSync(path(name));
export const write = (name, bytes) => writeFileSync(path(name), bytes);

export function petrel(line, input) {
  const env = { ...process.env, XDG_STATE_HOME: folder };
  const options = { cwd: folder, env, input, maxBuffer: Infinity };
  return execFileSync(process.env.PETREL_COMMAND, ["-q", ...line.split(" ")], options);
}

for (const owner of ["alice", "bob", "carol"]) petrel(`keygen -o ${owner} --no-passphrase`);
petrel("trust new -o trust --name app --threshold 2 -p alice.pub bob.pub carol.pub");
write("app", "a release");
write("changed", "a relaase");
petrel("sign -k alice.key -p trust app --counter 7 --comment <img/src=x>");
petrel("sign -k bob.key -p trust app --counter 9 --append");
