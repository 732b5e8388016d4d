import type { Interpreter } from '@skein/interpreter';
import type { KubeClient, Log } from '@skein/kube';
import type { Digester } from '../digester.ts';
import type { Fleet } from '../fleet/fleet.ts';
import type { ObjectIndex } from '../select/object-index.ts';
import type { ShardStore } from '../snapshot/shard-store.ts';
import type { Stores } from '../stores.ts';

/** What every stage reads. */
export interface Context {
  client: KubeClient;
  log: Log;
  digester: Digester;
  interpreter: Interpreter;
  stores: Stores;
  shards: ShardStore;
  index: ObjectIndex;
  fleet: Fleet;
}

/** How many writes one placement has under way at once. */
export const WRITES_AT_ONCE = 16;
