import { ANNOTATIONS, type MemberCluster } from '@skein/common';
import { findCondition, type Cache, type EventRecorder, type Log } from '@skein/kube';
import { clusterStatus } from '../../decide/status/cluster-status.ts';
import type { Member } from '../../model/member.ts';
import { STATUS } from '../../model/timing.ts';
import { changesOf } from '../../state/cache/change.ts';
import { updateStatus } from '../../state/cache/update-status.ts';
import type { Fleet } from '../../state/fleet.ts';
import type { Stores } from '../../state/stores.ts';
import { Controller, watch } from '../framework/controller.ts';

/** Brings a MemberCluster's status up to date, and clears a prune request that has been served. */
async function recordCluster(clusters: Cache<MemberCluster>, member: Member, events: EventRecorder): Promise<void> {
  let cluster = clusters.get({ name: member.name });
  // An agent's first messages come in pieces. Wait until it is live, so that one write covers them all.
  if (!cluster || (member.reachable && member.liveness !== 'Live')) return;
  const status = clusterStatus(cluster, member);
  const [before, after] = [cluster.status, status].map((each) => findCondition(each?.conditions, 'Ready'));
  cluster = await updateStatus(clusters, cluster, status);
  if (before?.status === 'True' && after?.status === 'False')
    events.record(cluster, 'Warning', 'ClusterUnreachable', `silent since ${status.lastContact}: ${after.message}`);
  const prune = cluster.metadata.annotations?.[ANNOTATIONS.prune];
  if (prune !== undefined && member.orphans && prune !== member.orphans.digest) {
    const { resourceVersion } = cluster.metadata;
    await clusters.mergePatch(cluster.metadata, {
      metadata: { resourceVersion, annotations: { [ANNOTATIONS.prune]: null } },
    });
  }
}

export interface ClusterStatusOptions {
  log: Log;
  stores: Stores;
  fleet: Fleet;
  events: EventRecorder;
}

/** Writes the status of each MemberCluster. */
export function clusterStatusController({ log, stores, fleet, events }: ClusterStatusOptions): Controller {
  return new Controller({
    name: 'cluster',
    log,
    concurrency: 8,
    restMs: () => STATUS.clusterRestMs,
    initial: fleet.all().map(({ name }) => name),
    watches: [
      watch(changesOf(stores.clusters), ({ current }) => current?.metadata.name),
      watch(fleet.clusterReported, ({ name }) => name),
      watch(fleet.livenessChanged, ({ member }) => member.name),
    ],
    async reconcile(name) {
      const member = fleet.get(name);
      if (member) await recordCluster(stores.clusters, member, events);
    },
  });
}
