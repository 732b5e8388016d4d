import { parseObjectKey } from '@skein/common';
import { EventRecorder, type KubeClient, type Log } from '@skein/kube';
import { scaleController } from '../controllers/autoscale/scale.ts';
import { historyController, type HistoryLimits } from '../controllers/history/collector.ts';
import { interpreterStatusController } from '../controllers/interpreters/interpreter-status.ts';
import { PlacementController } from '../controllers/placement/placement.ts';
import { PruneController } from '../controllers/prune/prune.ts';
import { storePoliciesController } from '../controllers/prune/store-policies.ts';
import { apiServicesController } from '../controllers/release/api-services.ts';
import { hookCopiesController } from '../controllers/release/hook-copies.ts';
import { UninstallFinalizerController } from '../controllers/release/uninstall-finalizer.ts';
import { clusterStatusController } from '../controllers/status/cluster-status.ts';
import { ObjectStatusController } from '../controllers/status/object-status.ts';
import { RecordsController } from '../controllers/status/records.ts';
import { StatusWriter } from '../controllers/status/status-writer.ts';
import { typesController } from '../controllers/types/resource-types.ts';
import { objectsOf } from '../decide/status/affected.ts';
import { Sessions } from '../gateway/sessions.ts';
import type { Digester } from '../model/digester.ts';
import type { RecordWorks } from '../model/inline-works.ts';
import type { Plan } from '../model/plan.ts';
import { Bursts } from '../state/burst.ts';
import { Fleet } from '../state/fleet.ts';
import type { Kinds } from '../state/interpreters/kinds.ts';
import type { HubObjects } from '../state/objects/hub-objects.ts';
import { Plans } from '../state/plans.ts';
import type { ReadBarrier } from '../state/read-barrier.ts';
import { RemovalPolicies } from '../state/removal-policies.ts';
import type { ShardStore } from '../state/revisions/shard-store.ts';
import type { SnapshotStore } from '../state/revisions/snapshot-store.ts';
import type { Stores } from '../state/stores.ts';
import type { Tenants } from '../state/tenants.ts';
import { exportFreezeMetrics } from './freeze-metrics.ts';
import { exportLeaderMetrics } from './metrics.ts';
import { exportRecordMetrics } from './record-metrics.ts';

/** What every replica reads, whether or not it leads. */
export interface SharedState {
  client: KubeClient;
  log: Log;
  digester: Digester;
  stores: Stores;
  shards: ShardStore;
  snapshots: SnapshotStore;
  kinds: Kinds;
  objects: HubObjects;
  tenants: Tenants;
  barrier: ReadBarrier;
}

export interface LeaderOptions extends HistoryLimits {
  hubId: string;
  statusGraceMs: number;
  /** `Kind` or `Kind.group`. Default: all but those whose status is the hub's own. */
  statusKinds: string[] | undefined;
  /** Default: `all`. */
  recordWorks?: RecordWorks;
}

export interface Leader {
  sessions: Sessions;
  fleet: Fleet;
  plans: Plans;
  stop(): Promise<void>;
}

/** Makes the state that only a leader has, and starts the controllers. Each says for itself what it watches. */
export function startLeader(shared: SharedState, options: LeaderOptions): Leader {
  const { client, log, stores, objects, kinds } = shared;
  const { hubId, statusKinds, recordWorks = 'all' } = options;
  kinds.leading = true;

  // State listens first, so that it is up to date when a controller hears of a change.
  const fleet = new Fleet(options.statusGraceMs);
  fleet.follow(stores.clusters);
  const plans = new Plans(shared);
  const policies = new RemovalPolicies(objects, stores.intents);
  const activity = new Bursts();
  fleet.objectReported.listen(({ key }) => activity.note(parseObjectKey(key).namespace));
  const state = { ...shared, fleet, plans, policies, activity };

  const sessions = new Sessions({ log, stores, plans, fleet, hubId });
  const status = { ...state, writer: new StatusWriter(activity, fleet), events: new EventRecorder(client, log) };
  const objectStatus = new ObjectStatusController({ ...status, statusKinds });
  const records = new RecordsController({ ...status, objectStatus, recordWorks });
  const flushStatus = (plan: Plan): Promise<void> =>
    objectStatus.flush(objectsOf(plan)).then(() => records.whenIdle(plan.key));
  const controllers = [
    new PlacementController({ ...state, flushStatus }),
    new PruneController(state),
    storePoliciesController(state),
    apiServicesController(state),
    hookCopiesController(state),
    new UninstallFinalizerController(state),
    scaleController(status),
    objectStatus,
    records,
    clusterStatusController(status),
    typesController(state),
    historyController(state, options),
    interpreterStatusController(state),
  ];
  const stopMetrics = exportLeaderMetrics(fleet, plans);
  const stopFreezeMetrics = exportFreezeMetrics({ clusters: stores.clusters, plans });
  const stopRecordMetrics = exportRecordMetrics(stores);

  return {
    sessions,
    fleet,
    plans,
    async stop() {
      // Controllers stop first, so that none reports the end of the streams as the clusters' fault.
      const stopped = controllers.map((controller) => controller.stop());
      for (const part of [status.writer, sessions, fleet]) part.stop();
      stopMetrics();
      stopFreezeMetrics();
      stopRecordMetrics();
      await Promise.all(stopped);
    },
  };
}
