import { ANNOTATIONS, parseObjectKey } from '@skein/common';
import { jsonEqual, type Log } from '@skein/kube';
import { freezeOn } from '../../decide/freeze/freeze.ts';
import { keptByHelm } from '../../decide/helm/uninstall.ts';
import type { PruneInputs } from '../../decide/prune/inputs.ts';
import { decideRemovals, toRemoval } from '../../decide/prune/prune.ts';
import type { AgentLink, Member, PlacementReports } from '../../model/member.ts';
import { changesOf } from '../../state/cache/change.ts';
import type { Fleet } from '../../state/fleet.ts';
import type { Plans } from '../../state/plans.ts';
import type { RemovalPolicies } from '../../state/removal-policies.ts';
import { Controller, watch } from '../framework/controller.ts';
import { RemovalBarrier, type RemovalBarrierOptions } from './removal-barrier.ts';

export interface PruneOptions extends RemovalBarrierOptions {
  log: Log;
  fleet: Fleet;
  plans: Plans;
  policies: RemovalPolicies;
}

/** One placement's removals on one stream. */
interface Removals {
  /** The keys whose removal was sent, and the assignment that it was sent under. */
  sent: Set<string>;
  assignmentDigest?: string;
  /** Kept across assignments, since a read of the API server is valid for the next one too. */
  barrier: RemovalBarrier;
}

/** What has been sent on one stream. An agent that connects again is sent it again. */
interface Stream {
  link: AgentLink;
  /** By placement key, for those that have leftovers. */
  removals: Map<string, Removals>;
  /** The digest of the orphans that it was last told to prune. */
  pruned?: string | undefined;
}

/**
 * Sends the only messages that can delete: removals of leftovers, and a user's request to prune orphans. Its keys are
 * cluster names.
 */
export class PruneController {
  readonly #options: PruneOptions;
  readonly #streams = new WeakMap<AgentLink, Stream>();
  readonly #controller: Controller;

  constructor(options: PruneOptions) {
    const { log, stores, fleet, plans } = options;
    const withLeftovers = (): string[] => fleet.all().flatMap(({ name, leftovers }) => (leftovers > 0 ? name : []));
    const isPruning = ({ link, leftovers }: Member): boolean =>
      leftovers > 0 || (link !== undefined && Boolean(this.#streams.get(link)?.removals.size));
    this.#options = options;
    this.#controller = new Controller({
      name: 'prune',
      log,
      concurrency: 16,
      watches: [
        watch(fleet.placementReported, ({ member }) => isPruning(member) && member.name),
        watch(fleet.linkReady, ({ name }) => name),
        watch(fleet.clusterReported, ({ name }) => name),
        // A leftover may have been kept for an object whose type is now gone.
        watch(fleet.typesReported, ({ name, leftovers }) => leftovers > 0 && name),
        watch(changesOf(stores.clusters), ({ object }) => object.metadata.name),
        // A leftover may be waiting to learn whether some placement wants it. Even a failed plan may have listed its
        // objects.
        watch(plans.published, withLeftovers),
        watch(plans.failed, withLeftovers),
      ],
      reconcile: async (cluster) => this.#reconcile(cluster),
    });
  }

  stop(): Promise<void> {
    return this.#controller.stop();
  }

  /** Decides and sends synchronously, so that the state cannot change between the two. */
  #reconcile(name: string): void {
    const { stores, fleet, plans, policies } = this.#options;
    const [member, cluster] = [fleet.get(name), stores.clusters.get({ name })];
    const link = member?.link;
    if (!member || !cluster || !link) return;
    const stream = this.#streams.get(link) ?? { link, removals: new Map<string, Removals>() };
    this.#streams.set(link, stream);
    const inputs: PruneInputs = {
      member,
      cluster,
      nowMs: Date.now(),
      plans,
      placementsReaching: (namespace) => stores.placementsReaching(namespace),
      storedReferences: (placement) => stores.intents.read('references', placement),
      policyOf: (key) =>
        keptByHelm(this.#options.objects.find(key)?.object, () =>
          stores.placementsReaching(parseObjectKey(key).namespace),
        ) ?? policies.get(key),
    };
    for (const [placement, removals] of stream.removals) {
      if (!member.placements.get(placement)?.leftovers.size) stream.removals.delete(placement);
      // An agent ignores a removal while it holds another assignment, so send it again if the first one returns.
      else if (removals.assignmentDigest !== plans.get(placement)?.targets.get(name)?.assignment?.digest)
        removals.sent.clear();
    }
    for (const [placement, reported] of member.leftovers > 0 ? member.placements : [])
      if (reported.leftovers.size > 0 && !link.congested) this.#remove(stream, inputs, placement, reported);

    if (link.congested || freezeOn(cluster, inputs.nowMs)) return;
    const requested = cluster.metadata.annotations?.[ANNOTATIONS.prune];
    const orphansDigest = requested && requested === member.orphans?.digest ? requested : undefined;
    if (orphansDigest && orphansDigest !== stream.pruned)
      link.send({ body: { case: 'prune', value: { orphansDigest } } });
    stream.pruned = orphansDigest;
  }

  #remove(stream: Stream, inputs: PruneInputs, placement: string, reported: PlacementReports): void {
    const { member } = inputs;
    const removals: Removals = stream.removals.get(placement) ?? {
      sent: new Set(),
      barrier: new RemovalBarrier(this.#options, member.name, () => this.#controller.add(member.name)),
    };
    stream.removals.set(placement, removals);
    const decision = decideRemovals(inputs, placement, removals.sent);
    if (!decision) return;
    const { assignmentDigest, nextOwners, needed } = decision;
    removals.assignmentDigest = assignmentDigest;
    const keys = removals.barrier.passed(decision);
    for (const key of keys) removals.sent.add(key);
    if (keys.length > 0)
      stream.link.send({ body: { case: 'removal', value: toRemoval(inputs, placement, decision, keys) } });

    const unconfirmed = decision.unwanted.size > keys.length ? removals.barrier.failure : undefined;
    const before = [[...reported.nextOwners], [...reported.needed], reported.unconfirmed];
    Object.assign(reported, { nextOwners, needed, unconfirmed });
    if (!jsonEqual(before, [[...nextOwners], [...needed], unconfirmed]))
      this.#options.fleet.leftoversExplained.emit({ member, placement });
  }
}
