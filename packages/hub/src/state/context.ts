import type { Interpreter } from '@skein/interpreter';
import type { KubeClient, Log } from '@skein/kube';
import type { Digester } from '../model/digester.ts';
import type { Fleet } from './fleet.ts';
import type { ObjectIndex } from './objects/object-index.ts';
import type { ShardStore } from './revisions/shard-store.ts';
import type { Stores } from './stores.ts';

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
