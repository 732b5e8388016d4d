// Bundles each program into one file under dist/. A bundle starts faster and takes less memory than the module tree.
import { copyFileSync, existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type BuildOptions } from 'esbuild';
import { requireBuiltIns } from './require-built-ins.ts';
import { withoutGeneratedClient } from './without-generated-client.ts';
import { withoutUnusedParts } from './without-unused-parts.ts';

const root = fileURLToPath(new URL('..', import.meta.url));

const entryPoints: Record<string, string> = {
  'skein-hub': 'packages/hub/src/main.ts',
  'kubectl-skein': 'packages/cli/src/main.ts',
  'skein-control-plane': 'packages/control-plane/src/main.ts',
  'lua/worker': 'packages/interpreter/src/lua/worker.ts',
  'cel/worker': 'packages/interpreter/src/cel/worker.ts',
};

const forNode: BuildOptions = {
  absWorkingDir: root,
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node24',
  minifyWhitespace: true,
  minifySyntax: true,
  plugins: [withoutGeneratedClient],
  legalComments: 'linked',
  // CommonJS dependencies call require() for Node's own modules, and the Lua VM reads __filename.
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url),__filename=import.meta.filename;",
  },
  logLevel: 'warning',
};

await Promise.all([
  build({
    ...forNode,
    entryPoints: Object.fromEntries(Object.entries(entryPoints).filter(([, path]) => existsSync(root + path))),
  }),
  // An agent runs on every member, so its memory counts most.
  build({
    ...forNode,
    entryPoints: { 'skein-agent': 'packages/agent/src/main.ts' },
    plugins: [withoutGeneratedClient, withoutUnusedParts, requireBuiltIns],
  }),
]);

// What the thread that runs Lua scripts reads from beside itself.
const lua = `${root}packages/interpreter/src/lua/`;
const vm = createRequire(lua).resolve('wasmoon/dist/glue.wasm');
for (const file of [vm, `${lua}library.lua`, `${lua}runtime.lua`])
  copyFileSync(file, `${root}dist/lua/${basename(file)}`);

// The page that `kubectl skein ui` serves.
await build({
  absWorkingDir: `${root}packages/cli/web`,
  entryPoints: ['app.tsx', 'app.css', 'index.html', 'icon.svg'],
  outdir: `${root}dist/ui`,
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  format: 'esm',
  minify: true,
  logLevel: 'warning',
});
