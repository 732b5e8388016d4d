// npm runs this before it packs Skein, and when it installs Skein from git. The package needs dist/, so build that.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, realpathSync, renameSync, rmSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const { npm_command: command, npm_config_user_agent: installer = '' } = process.env;

/** For an install from git, npm runs this twice in a fresh clone: as it installs there, and as it packs the clone. */
const inFreshClone = basename(root).startsWith('git-clone');
/** pnpm runs it after each install in a checkout too, the one below included. */
const afterPnpmInstall = installer.startsWith('pnpm/') && command !== 'pack' && command !== 'publish';

if (inFreshClone) undoGlobalLink();
if (!afterPnpmInstall && !(inFreshClone && existsSync(join(root, 'dist')))) build();

/**
 * Under `npm install --global`, npm's install in the clone is global too. It moves aside the folder that the outer
 * install is filling and links the clone there, which it later deletes. Put the folder back.
 */
function undoGlobalLink() {
  const modules = join(process.env.npm_config_global_prefix ?? '/', 'lib', 'node_modules');
  const target = join(modules, 'skein');
  if (!existsSync(target) || realpathSync(target) !== realpathSync(root)) return;
  const [movedAside] = readdirSync(modules).filter((name) => /^\.skein-\w{8}$/.test(name));
  if (!movedAside) return;
  unlinkSync(target);
  renameSync(join(modules, movedAside), target);
}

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
