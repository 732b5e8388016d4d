import { execFileSync } from 'node:child_process';

/** End-to-end tests run the bundles that users get, so build them first. */
export default function globalSetup() {
  execFileSync(process.execPath, ['scripts/build.ts'], { stdio: 'inherit' });
}
