import type { Command } from 'commander';
import { registerDemo } from './demo/command.ts';
import { registerInterpret } from './interpret/command.ts';
import { registerKubeconfig } from './kubeconfig/command.ts';
import { registerToken } from './token/command.ts';
import { registerVersion } from './version/command.ts';

/** Each family of verbs has a folder, whose `command.ts` adds them to the program. The keys are headings in `--help`. */
export const VERBS: Record<string, ((program: Command) => void)[]> = {
  Look: [],

  'Roll out': [],

  Clusters: [],

  'Run the hub': [registerKubeconfig, registerToken],

  'Without a hub': [registerDemo, registerInterpret],

  Other: [registerVersion],
};
