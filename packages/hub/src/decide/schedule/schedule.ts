import { compareText, shortHash, type Placement } from '@skein/common';
import { nameKey, ownField } from '@skein/kube';
import type { Rejected, Schedule } from '../../model/schedule.ts';
import { whyIneligible, type Candidate } from './eligibility.ts';

const FAILED: Rejected = {
  reason: 'ClusterUnreachable',
  message: 'it has been unreachable for longer than failover.after',
};

function nameOf({ cluster }: Candidate): string {
  return cluster.metadata.name;
}

/**
 * Earlier tiers fill first: a present choice stays, and a failed cluster is replaced only by one that answers. A freeze
 * passes and a choice stays, so only a failover, which cannot wait, goes by it.
 */
function tierOf({ chosen, failed, reachable, frozen }: Candidate, failsOver: boolean): number {
  if (chosen) return failed ? 3 : 0;
  if (!reachable) return 4;
  return frozen && failsOver ? 2 : 1;
}

/** Takes `count`, by rank and then each from the least used domain. Ties go by a hash, so placements differ and the order of input does not matter. */
function pick(placement: Placement, eligible: Candidate[], count: number): Set<Candidate> {
  const { spreadBy } = placement.spec.clusters ?? {};
  const picked = new Set<Candidate>();
  const used = new Map<string, number>();
  const failsOver = eligible.some(({ chosen, failed }) => chosen && failed);
  const tiers = Map.groupBy(eligible, (candidate) => tierOf(candidate, failsOver));
  for (let tier = 0; tier < 5 && picked.size < count; tier++) {
    const waiting = (tiers.get(tier) ?? [])
      .map((candidate) => ({
        candidate,
        domain: ownField(candidate.cluster.metadata.labels, spreadBy ?? '') ?? '',
        rank: shortHash(`${nameKey(placement.metadata)}\n${nameOf(candidate)}`),
      }))
      .sort((a, b) => compareText(a.rank, b.rank));
    while (picked.size < count && waiting.length > 0) {
      const next = waiting.reduce((best, each) =>
        ((each.candidate.rank ?? 0) - (best.candidate.rank ?? 0) ||
          (used.get(each.domain) ?? 0) - (used.get(best.domain) ?? 0)) < 0
          ? each
          : best,
      );
      waiting.splice(waiting.indexOf(next), 1);
      used.set(next.domain, (used.get(next.domain) ?? 0) + 1);
      picked.add(next.candidate);
    }
  }
  return picked;
}

/** Without `count` every eligible cluster has the objects already, so failover has only divided replicas to move. */
function takeAll(placement: Placement, eligible: Candidate[]): Set<Candidate> {
  const canMove =
    placement.spec.replicas?.mode === 'Divide' && eligible.some(({ reachable, failed }) => reachable && !failed);
  return new Set(canMove ? eligible.filter(({ failed }) => !failed) : eligible);
}

/** Chooses a placement's clusters. Deterministic, and sticky: a chosen cluster stays for as long as it may. */
export function schedule(placement: Placement, candidates: readonly Candidate[]): Schedule {
  const rejected = new Map<string, Rejected>();
  const eligible = candidates.filter((candidate) => {
    const cause = whyIneligible(placement, candidate);
    if (cause) rejected.set(nameOf(candidate), cause);
    return !cause;
  });
  const count = placement.spec.clusters?.count;
  const picked = count === undefined ? takeAll(placement, eligible) : pick(placement, eligible, count);
  const full: Rejected = { reason: 'CountReached', message: `clusters.count is ${count}, and others were chosen` };
  for (const candidate of eligible)
    if (!picked.has(candidate)) rejected.set(nameOf(candidate), candidate.failed ? FAILED : full);
  return { chosen: [...picked].map(nameOf).sort(), rejected, shortBy: Math.max(0, (count ?? 0) - picked.size) };
}
