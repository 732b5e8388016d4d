import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The root of the checkout. */
export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The bundles that the global setup has built. */
export const PROGRAMS = {
  hub: join(ROOT, 'dist/skein-hub.js'),
  agent: join(ROOT, 'dist/skein-agent.js'),
  plugin: join(ROOT, 'dist/kubectl-skein.js'),
};
