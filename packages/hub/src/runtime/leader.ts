import type { Duplex } from 'node:stream';
import { status } from '@grpc/grpc-js';
import type { MemberCluster } from '@skein/common';
import { EventRecorder, jsonEqual, nameKey, type KubeObject } from '@skein/kube';
import type { HistoryLimits } from '../controllers/history/collector.ts';
import { Housekeeping } from '../controllers/housekeeping.ts';
import { PlacementController } from '../controllers/placement/controller.ts';
import { followPlacements } from '../controllers/placement/triggers.ts';
import { Aggregator } from '../controllers/status/aggregator.ts';
import { Pace } from '../controllers/status/pace.ts';
import { Recorder } from '../controllers/status/recorder.ts';
import { affectedObjects, objectsOf } from '../decide/status/affected.ts';
import { Session, type AgentPeer, type SessionEvents } from '../gateway/session.ts';
import type { Member } from '../model/member.ts';
import type { Plan } from '../model/plan.ts';
import { isWritten } from '../model/report.ts';
import { findRendered } from '../model/works.ts';
import type { Context } from '../state/context.ts';
import { Fleet } from '../state/fleet.ts';
import { Wishes } from '../state/removal-policies.ts';
import { exportFleetMetrics, exportRolloutMetrics, propagation } from './metrics.ts';

export interface LeaderOptions extends HistoryLimits {
  hubId: string;
  statusGraceMs: number;
  /** `Kind` or `Kind.group`. Default: all but those whose status is the hub's own. */
  statusKinds: string[] | undefined;
}

/** Connects the stages: which of them must look again when something changes. Exists only while this hub leads. */
export class Leader {
  readonly placements: PlacementController;
  readonly #context: Context;
  readonly #options: LeaderOptions;
  readonly #pace = new Pace();
  /** Changes to the hub's own objects, as opposed to members' reports. */
  readonly #editPace = new Pace();
  readonly #aggregator: Aggregator;
  readonly #recorder: Recorder;
  readonly #housekeeping: Housekeeping;
  readonly #wishes: Wishes;
  readonly #sessions = new Map<string, Session>();
  readonly #manifests = new WeakMap<Member, string>();
  readonly #unsubscribe: (() => void)[];

  constructor(shared: Omit<Context, 'fleet'>, options: LeaderOptions) {
    const fleet = new Fleet(options.statusGraceMs, (member) => this.#livenessChanged(member));
    const context = { ...shared, fleet };
    const { stores, log } = context;
    const events = new EventRecorder(context.client, log);
    const pace = this.#pace;
    this.#context = context;
    this.#options = options;
    this.placements = new PlacementController(
      context,
      {
        onPlan: (key, plan, before) => this.#planChanged(key, plan, before),
        onFailure: (key) => this.#planFailed(key),
        whenRecorded: (plan) => this.#aggregator.flush(objectsOf(plan)).then(() => this.#recorder.whenIdle(plan.key)),
      },
      (tookMs) => (this.#editPace.busy ? Math.min(250 + 3 * tookMs, 3000) : pace.busy ? tookMs : 0),
    );
    const plans = this.placements;
    this.#wishes = new Wishes(context, plans);
    this.#aggregator = new Aggregator({
      context,
      plans,
      pace,
      events,
      statusKinds: options.statusKinds,
      onJudged: (key, cluster) => this.#judged(key, cluster),
    });
    this.#recorder = new Recorder({
      context,
      plans,
      pace,
      isJudging: () => this.#aggregator.isBehind,
      events,
      statusFaults: (plan) => this.#aggregator.faultsOf(plan),
    });
    this.#housekeeping = new Housekeeping({
      context,
      plans: () => plans.all(),
      planOf: (key) => plans.get(key),
      events,
      limits: options,
    });

    for (const cluster of stores.clusters.all()) this.#clusterChanged(cluster, undefined);
    this.#unsubscribe = [
      ...followPlacements(stores, plans, (key) => this.#recorder.add(key)),
      ...[context.shards.secrets, stores.snapshots, stores.works, stores.placements, stores.clusterPlacements].map(
        (cache) => cache.onChange(() => this.#housekeeping.checkHistory()),
      ),
      stores.types.onChange(() => this.#housekeeping.checkTypes()),
      stores.clusters.onChange((current, previous) => this.#clusterChanged(current, previous)),
    ];
    exportFleetMetrics(() => fleet.all());
    exportRolloutMetrics(() => plans.all());
  }

  attach(stream: Duplex, peer: AgentPeer): void {
    const member = this.#context.fleet.get(peer.clusterName);
    if (!member) return peer.end(status.UNAUTHENTICATED, `the hub has no MemberCluster ${peer.clusterName}`);
    this.#sessions.get(member.name)?.end(status.ABORTED, 'another stream of this cluster has replaced this one');
    const options = {
      context: this.#context,
      plans: this.placements,
      wishes: this.#wishes,
      events: this.#sessionEvents,
      hubId: this.#options.hubId,
      member,
      peer,
    };
    this.#sessions.set(member.name, new Session(stream, options));
  }

  objectChanged(current: KubeObject | undefined, previous: KubeObject | undefined): void {
    this.#wishes.objectChanged(current, previous);
    if (this.placements.objectChanged(current, previous)) this.#editPace.note();
    this.#aggregator.objectChanged(current, previous);
  }

  typesChanged(placementKeys: Iterable<string> | undefined): void {
    for (const key of placementKeys ?? this.#allPlacementKeys()) this.placements.reselect(key);
    this.#housekeeping.checkTypes();
  }

  interpretersChanged(groupKind: string): void {
    this.placements.interpretersChanged(groupKind);
    this.#aggregator.interpretersChanged(groupKind);
  }

  schemaChanged(groupKind: string): void {
    this.#aggregator.writeAgain(groupKind);
  }

  async stop(): Promise<void> {
    for (const unsubscribe of this.#unsubscribe) unsubscribe();
    const stopped = [this.placements, this.#aggregator, this.#recorder, this.#housekeeping, this.#wishes].map((stage) =>
      stage.stop(),
    );
    for (const session of this.#sessions.values()) session.end(status.UNAVAILABLE, 'the hub is stopping');
    this.#context.fleet.stop();
    exportFleetMetrics(() => []);
    exportRolloutMetrics(() => []);
    await Promise.all(stopped);
  }

  readonly #sessionEvents: SessionEvents = {
    onReport: (member, placement, key, report, previous) => {
      const plan = this.placements.get(placement);
      this.#pace.note();
      const target = plan?.targets.get(member.name);
      if (!plan || !target) return;
      const arrived = isWritten(report) && (previous?.digest !== report?.digest || previous?.state === 'Pending');
      if (arrived && plan.changedAtMs && member.liveness === 'Live')
        propagation().observe((Date.now() - plan.changedAtMs) / 1000);
      // An agent may name any key, and only those of its own plan may cost anything.
      if (plan.selection.objects.has(key) || findRendered(target.works, key)) this.#aggregator.add(key);
    },
    onReported: (placement) => this.#memberSpoke(placement),
    onCluster: (member) => this.#housekeeping.checkCluster(member.name),
    onTypes: () => {
      this.#housekeeping.checkTypes();
      for (const { key, placement } of this.placements.all())
        if (placement.spec.sync?.whenTypeMissing === 'SkipCluster') this.placements.replan(key);
    },
    onClose: (session) => {
      if (this.#sessions.get(session.member.name) === session) this.#sessions.delete(session.member.name);
    },
  };

  #allPlacementKeys(): string[] {
    return this.#context.stores.allPlacements().map(({ metadata }) => nameKey(metadata));
  }

  #memberSpoke(placementKey: string): void {
    if (!this.placements.get(placementKey)) return;
    this.placements.memberChanged(placementKey);
    this.#recorder.add(placementKey);
  }

  #judged(placementKey: string, cluster: string | undefined): void {
    this.#memberSpoke(placementKey);
    // A leftover may have been waiting for that object's rollout.
    const session = this.#sessions.get(cluster ?? '');
    if (session?.member.leftovers) session.sender?.wake();
  }

  #planFailed(key: string): void {
    // Its selection may be known by now, which is enough for the leftovers that it does not want.
    for (const { sender, member } of this.#sessions.values()) if (member.leftovers > 0) sender?.wake();
    this.#recorder.add(key);
  }

  #planChanged(key: string, plan: Plan | undefined, before: Plan | undefined): void {
    for (const cluster of new Set([...(plan?.targets.keys() ?? []), ...(before?.targets.keys() ?? [])])) {
      const sender = this.#sessions.get(cluster)?.sender;
      if (plan?.targets.has(cluster) !== before?.targets.has(cluster)) sender?.checkRoster(key);
      sender?.offer(key);
    }
    // A leftover may have been waiting to see what this placement wants.
    for (const { sender, member } of this.#sessions.values()) {
      if (!before) sender?.checkRoster(key);
      else if (!plan) sender?.checkRoster();
      else if (member.leftovers > 0) sender?.wake();
    }
    for (const object of affectedObjects(plan, before)) {
      this.#pace.note();
      this.#aggregator.addSoon(object);
    }
    this.#recorder.add(key);
    if (plan?.selection !== before?.selection) this.#housekeeping.checkTypes();
  }

  #clusterChanged(current: MemberCluster | undefined, previous: MemberCluster | undefined): void {
    const { fleet } = this.#context;
    if (previous && previous.metadata.uid !== current?.metadata.uid) {
      this.#sessions
        .get(previous.metadata.name)
        ?.end(status.UNAUTHENTICATED, 'the MemberCluster was deleted; join again with a new token');
      fleet.remove(previous.metadata.name);
    }
    if (current) {
      fleet.add(current);
      this.#housekeeping.checkCluster(current.metadata.name);
      this.#sessions.get(current.metadata.name)?.sender?.wake();
    }
    const [now, before] = [current, previous].map(
      (cluster) => cluster && [cluster.metadata.uid, cluster.metadata.labels, cluster.spec],
    );
    if (jsonEqual(now, before)) return;
    this.placements.clustersChanged();
    this.#housekeeping.checkTypes();
  }

  #livenessChanged(member: Member): void {
    // Between Live and Grace, nothing that is published changes.
    const manifest = member.liveness === 'Grace' ? 'Live' : member.liveness;
    const changed = this.#manifests.get(member) !== manifest;
    this.#manifests.set(member, manifest);
    for (const plan of this.placements.all()) {
      if (plan.placement.spec.failover) this.placements.replan(plan.key);
      if (!plan.targets.has(member.name)) continue;
      this.#memberSpoke(plan.key);
      for (const object of changed ? objectsOf(plan) : []) this.#aggregator.add(object);
    }
    this.#housekeeping.checkCluster(member.name);
    if (changed) this.#housekeeping.checkTypes();
  }
}
