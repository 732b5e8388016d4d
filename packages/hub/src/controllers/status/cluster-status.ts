import { ANNOTATIONS, type MemberCluster } from '@skein/common';
import { findCondition, stampConditions, type Cache, type EventRecorder, type Log } from '@skein/kube';
import { freezeState } from '../../decide/freeze/freeze.ts';
import { clusterStatus, frozenCondition } from '../../decide/status/cluster-status.ts';
import type { Freeze } from '../../model/freeze.ts';
import type { Member } from '../../model/member.ts';
import { STATUS } from '../../model/timing.ts';
import { changesOf } from '../../state/cache/change.ts';
import { updateStatus } from '../../state/cache/update-status.ts';
import type { Fleet } from '../../state/fleet.ts';
import type { Stores } from '../../state/stores.ts';
import { Controller, watch } from '../framework/controller.ts';

/** Brings a MemberCluster's status up to date, and clears a prune request that has been served. */
async function recordCluster(
  clusters: Cache<MemberCluster>,
  member: Member,
  freeze: Freeze | undefined,
  events: EventRecorder,
): Promise<void> {
  let cluster = clusters.get({ name: member.name });
  // An agent's first messages come in pieces. Wait until it is live, so that one write covers them all.
  if (!cluster || (member.reachable && member.liveness !== 'Live')) return;
  const status = clusterStatus(cluster, member, freeze);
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

/** Says that a freeze has begun or ended, without waiting for the agent. A revision is let through one freeze only. */
async function recordFreeze(
  clusters: Cache<MemberCluster>,
  stored: MemberCluster,
  freeze: Freeze | undefined,
  events: EventRecorder,
): Promise<void> {
  const before = findCondition(stored.status?.conditions, 'Frozen');
  const after = frozenCondition(stored, freeze);
  const same = before ? before.message === after.message : !freeze;
  if (same && (!freeze || before?.observedGeneration === after.observedGeneration)) return;
  let cluster = stored;
  if (before?.status === 'True' && !freeze && cluster.metadata.annotations?.[ANNOTATIONS.allowRevision] !== undefined) {
    const { resourceVersion } = cluster.metadata;
    const annotations = { [ANNOTATIONS.allowRevision]: null };
    cluster = await clusters.mergePatch(cluster.metadata, { metadata: { resourceVersion, annotations } });
  }
  const { conditions = [] } = cluster.status ?? {};
  const others = conditions.filter(({ type }) => type !== 'Frozen');
  await updateStatus(clusters, cluster, {
    ...cluster.status,
    conditions: stampConditions([...others, after], conditions),
  });
  const type = freeze?.cause === 'InvalidWindow' ? 'Warning' : 'Normal';
  if (!same) events.record(cluster, type, after.reason ?? '', after.message ?? '');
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
      const [member, cluster] = [fleet.get(name), stores.clusters.get({ name })];
      if (!member || !cluster) return undefined;
      const { freeze, changesAtMs } = freezeState(cluster, Date.now());
      await recordFreeze(stores.clusters, cluster, freeze, events);
      // An edit during those writes starts another pass.
      if (stores.clusters.get({ name })?.metadata.generation === cluster.metadata.generation)
        await recordCluster(stores.clusters, member, freeze, events);
      return changesAtMs < Infinity ? { afterMs: changesAtMs - Date.now() } : undefined;
    },
  });
}
