import type { Command } from 'commander';
import { registerCa } from './ca/command.ts';
import { registerCheck } from './check/command.ts';
import { registerClusters } from './clusters/command.ts';
import { registerCompletion } from './completion/command.ts';
import { registerDemo } from './demo/command.ts';
import { registerInterpret } from './interpret/command.ts';
import { registerKubeconfig } from './kubeconfig/command.ts';
import { registerPlace } from './place/command.ts';
import { registerPods } from './pods/command.ts';
import { registerRecovery } from './recovery/command.ts';
import { registerRender } from './render/command.ts';
import { registerRollout } from './rollout/command.ts';
import { registerStatus } from './status/command.ts';
import { registerToken } from './token/command.ts';
import { registerUi } from './ui/command.ts';
import { registerVersion } from './version/command.ts';
import { registerWhy } from './why/command.ts';

/** Each family of verbs has a folder, whose `command.ts` adds them to the program. The keys are headings in `--help`. */
export const VERBS: Record<string, ((program: Command) => void)[]> = {
  Look: [registerStatus, registerWhy, registerPods, registerRender, registerUi],
  'Roll out': [registerPlace, registerRollout],
  Clusters: [registerClusters],
  'Run the hub': [registerCheck, registerKubeconfig, registerToken, registerCa, registerRecovery],
  'Without a hub': [registerDemo, registerInterpret],
  Other: [registerCompletion, registerVersion],
};
