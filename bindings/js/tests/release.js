// Releases that the command has signed, in a folder of their own.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folder = mkdtempSync(join(tmpdir(), "petrel-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const path = (name) => join(folder, name);
export const read = (name) => readFileSync(path(name));
export const write = (name, bytes) => writeFileSync(path(name), bytes);

const env = { ...process.env, XDG_STATE_HOME: folder };

export function petrel(line, input) {
  const options = { cwd: folder, env, input, maxBuffer: Infinity };
  return execFileSync(process.env.PETREL_COMMAND, ["-q", ...line.split(" ")], options);
}

for (const owner of ["alice", "bob", "carol"]) petrel(`keygen -o ${owner} --no-passphrase`);
petrel("trust new -o trust --name app --threshold 2 -p alice.pub bob.pub carol.pub");
write("app", "a release");
write("changed", "a relaase");
petrel("sign -k alice.key -p trust app --counter 7 --comment <img/src=x>");
petrel("sign -k bob.key -p trust app --counter 9 --append");

// The walk-through's release of three commands, with a changed and a renamed copy of its download.
for (const name of ["dist", "dist/docs", "tampered"]) mkdirSync(path(name));
write("dist/app.tar", "version 1.0");
write("dist/docs/notes.txt", "notes");
write("tampered/app.tar", "version 6.6");
write("app-2.0.tar", "version 1.0");
petrel("trust new -o app.trust --name app --threshold 2 --max-age 90d -p alice.pub bob.pub carol.pub");
petrel("manifest sign dist -k carol.key -p app.trust --counter 7 -o app.manifest");
write("half.manifest", read("app.manifest"));
petrel("cosign app.manifest -k alice.key -p app.trust --yes");

/** Each of those downloads, with its kind of verdict and the cause that the command gives. */
export function downloads() {
  const kinds = { "dist/app.tar": "Valid", "tampered/app.tar": "ContentChanged", "app-2.0.tar": "WrongName" };
  return Object.entries(kinds).map(([file, kind]) => {
    const line = ["verify", "--json", "-p", "app.trust", "-s", "app.manifest", file];
    const [{ error }] = JSON.parse(spawnSync(process.env.PETREL_COMMAND, line, { cwd: folder, env }).stdout);
    return { file, kind, cause: error?.replace(`${file}: `, "") };
  });
}
