import type { KubeClient, Log } from '@skein/kube';
import type { Inventory } from '../inventory/inventory.ts';
import type { Result } from '../inventory/model.ts';
import type { Autoscalers } from '../observe/autoscalers.ts';
import type { Observer } from '../observe/observer.ts';
import type { ServedTypes } from '../observe/served-types.ts';

/** What every step of the applier works with. */
export interface ApplyContext {
  client: KubeClient;
  inventory: Inventory;
  observer: Observer;
  autoscalers: Autoscalers;
  types: ServedTypes;
  /** The value of the ownership label. */
  hub: string;
  /** The agent's own. */
  namespace: string;
  log: Log;
}

/** How a step ended. */
export interface Verdict {
  /** `undefined` leaves the last one standing. */
  result?: Result | undefined;
  /** For what no watch will announce: `poll` looks again with back-off, and a number after that many milliseconds. */
  again?: 'poll' | number | undefined;
}
