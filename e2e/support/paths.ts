import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The root of the checkout. */
export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The paths of the bundles of one build. */
export interface Programs {
  hub: string;
  agent: string;
  plugin: string;
}

export function programsIn(root: string): Programs {
  return {
    hub: join(root, 'dist/skein-hub.js'),
    agent: join(root, 'dist/skein-agent.js'),
    plugin: join(root, 'dist/kubectl-skein.js'),
  };
}

/** The bundles that the global setup has built. */
export const PROGRAMS: Programs = programsIn(ROOT);
