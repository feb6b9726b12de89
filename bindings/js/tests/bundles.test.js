// The package through bundlers, loaders and TypeScript, with no setting made for its sake.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { builtinModules, createRequire } from "node:module";
import { basename, resolve } from "node:path";
import { after, test } from "node:test";

import { buildSync } from "esbuild";
import * as vite from "vite";

import { launch, newPage } from "./browsers.js";
import { downloads, path, read } from "./release.js";

const cases = downloads();
const expected = cases.map(({ kind, cause }) => (cause ? `${kind}: ${cause}` : `${kind}: 7`));

/** A program that gets the package by its first line, and gives its verdict on each download to `report`. */
const program = (firstLine, report) => `${firstLine}
const [keys, manifest] = ${JSON.stringify(["app.trust", "app.manifest"].map((name) => read(name).toString()))};
const files = ${JSON.stringify(cases.map(({ file }) => [[read(file).toString()], basename(file)]))};
const judge = (file) => verify(manifest, new File(...file), { keys }).then(
  ({ counter }) => "Valid: " + counter,
  (error) => (error instanceof PetrelError ? error.kind : error.name) + ": " + error.message,
);
Promise.all(files.map(judge)).then((verdicts) => ${report}(JSON.stringify(verdicts)));
`;
const IMPORT = 'import { PetrelError, verify } from "petrel-sig";';
const REQUIRE = 'const { PetrelError, verify } = require("petrel-sig");';

mkdirSync("app/public", { recursive: true });
for (const [name, text] of Object.entries({
  "imports.mjs": program(IMPORT, "console.log"),
  "requires.cjs": program(REQUIRE, "console.log"),
  "thread.cjs": 'new (require("node:worker_threads").Worker)(__dirname + "/imports.mjs");',
  "worker.js": program(IMPORT, "postMessage"),
  "web.js": `${program(IMPORT, "((text) => (self.inPage = text))")}
    new Worker(new URL("./worker.js", import.meta.url), { type: "module" }).onmessage = ({ data }) => (self.inWorker = data);`,
  "index.html": '<script type="module" src="./web.js"></script>',
  "public/mapped.html": `<script type="importmap">{ "imports": { "petrel-sig": "./petrel-sig.js" } }</script>
    <script type="module">${program(IMPORT, "((text) => (self.inPage = text))")}</script>`,
})) {
  writeFileSync(`app/${name}`, text);
}
copyFileSync(new URL(import.meta.resolve("petrel-sig")), "app/public/petrel-sig.js");

const node = (...line) => execFileSync(process.execPath, line, { encoding: "utf8" });
const runs = (...line) => assert.deepEqual(JSON.parse(node(...line)), expected);

test("the command refuses the changed and the renamed download", () => {
  assert.deepEqual(cases.map(({ cause }) => cause), [undefined, "its content is not what the manifest lists", 'the manifest lists no file "app-2.0.tar"']);
});

test("Node runs it by import, in a worker, and by require even where that cannot load ESM", () => {
  runs("app/imports.mjs");
  runs("app/thread.cjs");
  runs("--no-experimental-require-module", "app/requires.cjs");
});

test("import and require share one PetrelError", async () => {
  assert.equal(createRequire(import.meta.url)("petrel-sig").PetrelError, (await import("petrel-sig")).PetrelError);
});

// Each bundle is written where no node_modules lies above it.
test("esbuild bundles it with its defaults, as CommonJS and as ESM", () => {
  for (const [entry, output, options] of [
    ["imports.mjs", "defaults.cjs", {}],
    ["imports.mjs", "node.cjs", { platform: "node" }],
    ["requires.cjs", "required.cjs", { platform: "node", minify: true }],
    ["imports.mjs", "node.mjs", { platform: "node", format: "esm" }],
  ]) {
    assert.deepEqual(buildSync({ entryPoints: [`app/${entry}`], bundle: true, outfile: path(output), ...options }).warnings, []);
    runs(path(output));
  }
});

const inApp = { root: resolve("app"), configFile: false, logLevel: "error" };

test("Vite bundles it for a server, and as a CommonJS library as for Electron's main process", async () => {
  const lib = { entry: "imports.mjs", formats: ["cjs"], fileName: () => "main.cjs" };
  const rollupOptions = { external: builtinModules.flatMap((name) => [name, `node:${name}`]) };
  await vite.build({ ...inApp, resolve: { conditions: ["node"] }, build: { lib, rollupOptions, outDir: path("main") } });
  runs(path("main/main.cjs"));
  const output = { entryFileNames: "server.mjs" };
  await vite.build({ ...inApp, ssr: { noExternal: true }, build: { ssr: "imports.mjs", rollupOptions: { output }, outDir: path("server") } });
  runs(path("server/server.mjs"));
});

test("it runs in a page and its worker from Vite's development server and from its build, and from an import map", async () => {
  const browser = await launch("Chromium");
  after(() => browser.close());
  async function shows(url, ...places) {
    const page = await newPage(browser);
    await page.goto(url);
    for (const place of places) assert.deepEqual(JSON.parse(await (await page.waitForFunction(place, { polling: 50 })).jsonValue()), expected);
    await page.close();
  }
  const [address, build] = [{ host: "127.0.0.1", port: 0 }, { outDir: path("site") }];
  const development = await (await vite.createServer({ ...inApp, server: address })).listen();
  after(() => development.close());
  await shows(development.resolvedUrls.local[0], "self.inPage", "self.inWorker");
  await vite.build({ ...inApp, build });
  const built = await vite.preview({ ...inApp, build, preview: address });
  after(() => built.close());
  await shows(built.resolvedUrls.local[0], "self.inPage", "self.inWorker");
  await shows(`${built.resolvedUrls.local[0]}mapped.html`, "self.inPage");
});

test("its types need neither the DOM nor Node, and take the Blobs and streams of both", () => {
  const source = (...data) => `import { verify } from "petrel-sig";
    ${data.map((it) => `verify("", ${it}, { keys: "" }).then(({ counter }): bigint => counter);`).join("\n")}
    // @ts-expect-error A number is no data.
    verify("", 1, { keys: "" });`;
  const check = (options, ...files) => node("node_modules/typescript/bin/tsc", "--strict", "--noEmit", "--target", "es2022", ...options.split(" "), ...files);
  for (const suffix of ["mts", "cts"]) writeFileSync(`app/bare.${suffix}`, source("new Uint8Array()"));
  check("--module node16 --lib es2022 --typeRoots none", "app/bare.mts", "app/bare.cts");
  writeFileSync("app/dom.ts", source('new File([], "")', "new Blob().stream()"));
  check("--module preserve --lib es2022,dom --typeRoots none --skipLibCheck", "app/dom.ts");
  writeFileSync("app/node.ts", `import { createReadStream } from "node:fs";\n${source("new Blob([])", "new Blob([]).stream()", 'createReadStream("")')}`);
  check("--module commonjs --lib es2022 --types node --skipLibCheck", "app/node.ts");
});
