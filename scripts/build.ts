// Bundles each program into one file under dist/. A bundle starts faster and takes less memory than the module tree.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

const entryPoints: Record<string, string> = {
  'skein-hub': 'packages/hub/src/main.ts',
  'skein-agent': 'packages/agent/src/main.ts',
  'kubectl-skein': 'packages/cli/src/main.ts',
  'skein-control-plane': 'packages/control-plane/src/main.ts',
};

await build({
  absWorkingDir: root,
  entryPoints: Object.fromEntries(Object.entries(entryPoints).filter(([, path]) => existsSync(root + path))),
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node24',
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'linked',
  // CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
