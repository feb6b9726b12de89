// Writes the package's two scripts and its page into dist. Each holds the module whose path is the argument.

import { createHash } from "node:crypto";
import { readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";

import { buildSync } from "esbuild";

function bundled(entry, format) {
  const module = { alias: { "#wasm": process.argv[2] }, loader: { ".wasm": "base64" } };
  // For Node, esbuild also names a CommonJS script's exports in a way that `import` can find.
  const platform = format === "cjs" ? "node" : "neutral";
  const options = { ...module, format, platform, bundle: true, write: false, target: "es2022", legalComments: "none" };
  // The comments that esbuild adds would hold the module's path on this machine.
  return buildSync({ ...options, entryPoints: [entry] }).outputFiles[0].text.replace(/^\/\/ .*\.wasm\n/m, "");
}

writeFileSync("dist/index.js", bundled("src/index.ts", "esm"));
writeFileSync("dist/index.cjs", bundled("src/index.ts", "cjs"));

// The declarations count as CommonJS, which either kind of module may import. The inner ones need the DOM, and go.
const isPublic = (file) => ["index.d.ts", "error.d.ts", "types.d.ts"].includes(file);
for (const file of readdirSync("dist/types")) if (!isPublic(file)) rmSync(`dist/types/${file}`);
writeFileSync("dist/types/package.json", '{ "type": "commonjs" }\n');
writeFileSync("dist/index.d.ts", 'export * from "./types/index.js";\n');

const script = bundled("page/main.ts", "esm");
const page = readFileSync("page/page.html", "utf8")
  .replace("SCRIPT_HASH", createHash("sha256").update(script).digest("base64"))
  .replace(">STYLE<", () => `>\n${readFileSync("page/page.css", "utf8")}<`)
  .replace(">SCRIPT<", () => `>${script}<`);
writeFileSync("dist/verify.html", page);
