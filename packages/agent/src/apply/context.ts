import type { KubeClient, Log } from '@skein/kube';
import type { Inventory } from '../inventory/inventory.ts';
import type { Result } from '../inventory/model.ts';
import type { Autoscalers } from '../observe/autoscalers.ts';
import type { Observer } from '../observe/observer.ts';
import type { ServedTypes } from '../observe/served-types.ts';
import type { Region } from '../region/region.ts';
import type { UpgradeOptions } from '../upgrade/image-request.ts';
import type { Namespaces } from './namespaces.ts';

/** What every step of the applier works with. */
export interface ApplyContext {
  client: KubeClient;
  inventory: Inventory;
  observer: Observer;
  autoscalers: Autoscalers;
  types: ServedTypes;
  namespaces: Namespaces;
  /** For Placements that name no service account. */
  defaultServiceAccount?: string | undefined;
  /** The value of the ownership label. */
  hub: string;
  /** The namespace that the agent runs in. */
  namespace: string;
  /** Set if placements may change the agent's image. */
  upgrade?: UpgradeOptions | undefined;
  region?: Region | undefined;
  log: Log;
}

/** What one step of a reconcile found, and when the object must be reconciled again. */
export interface StepOutcome {
  /** `undefined` keeps the previous result. */
  result?: Result | undefined;
  /** Set when no watch event will follow: `poll` requeues with back-off, and a number after that many milliseconds. */
  requeue?: 'poll' | number | undefined;
}
