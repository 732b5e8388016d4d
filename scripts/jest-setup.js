import { execFileSync } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Installs etcd, Kubernetes and Helm before any test's clock runs, and puts them on the tests' PATH. */
export default function globalSetup() {
  const script = fileURLToPath(new URL('install-binaries.ts', import.meta.url));
  const paths = execFileSync(process.execPath, [script], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
  const known = process.env.PATH.split(delimiter);
  const added = new Set(paths.trim().split('\n').map(dirname)).difference(new Set(known));
  process.env.PATH = [...added, ...known].join(delimiter);
}
