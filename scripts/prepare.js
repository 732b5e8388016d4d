// npm runs this before it packs Skein, and when it installs Skein from git. The package needs dist/, so build that.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const { npm_command: command, npm_config_user_agent: installer = '' } = process.env;

// pnpm runs it after each install too, the one below included.
if (!installer.startsWith('pnpm/') || command === 'pack' || command === 'publish') build();

/** In a copy: npm may have filled node_modules in its own way, which pnpm would tear down while npm still uses it. */
function build() {
  const copy = mkdtempSync(join(tmpdir(), 'skein-build-'));
  try {
    const skipped = ['node_modules', 'dist', '.git', '.skein'];
    cpSync(root, copy, { recursive: true, filter: (path) => !skipped.includes(basename(path)) });
    // These describe the outer command, and would turn the build's own installs into global ones or dry runs.
    const outer = /^npm_config_(global|location|prefix|local_prefix|dry_run|json|omit|force|allow_scripts)$/i;
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !outer.test(name)));
    // Standard output is npm's: `npm pack` prints the name of the archive there.
    execFileSync(process.execPath, ['scripts/run.js', 'do:build'], { cwd: copy, env, stdio: ['ignore', 2, 2] });
    rmSync(join(root, 'dist'), { recursive: true, force: true });
    cpSync(join(copy, 'dist'), join(root, 'dist'), { recursive: true });
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
