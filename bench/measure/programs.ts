import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { FleetOptions } from '@skein/sandbox';

export const launcher = (name: string): string => fileURLToPath(new URL(`../../bin/${name}.js`, import.meta.url));

/**
 * A fleet as users run it: the programs start through `bin/`, so with its V8 flags, and etcd waits for the disk. With
 * `profiles`, each program leaves a CPU profile under that folder when it is stopped.
 */
export function asUsersRunIt(profiles: string | undefined): FleetOptions {
  const profiled = (name: string): NodeJS.ProcessEnv =>
    profiles ? { NODE_OPTIONS: `--cpu-prof --cpu-prof-dir=${JSON.stringify(resolve(profiles, name))}` } : {};
  return {
    programs: { hub: launcher('skein-hub'), agent: launcher('skein-agent') },
    fsync: true,
    hubEnv: profiled('hub'),
    agentEnv: profiled('agent'),
  };
}
