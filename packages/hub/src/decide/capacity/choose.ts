// Choosing `clusters.count` clusters by their room and by `clusters.prefer`. Both decide only who fills an open place.
// A chosen cluster gives way when its replicas stay unschedulable, or a preferred one has been well for long enough.
import { counted, describeObject } from '@skein/common';
import { moveAfterMs, returnAfterMs, usesCapacity } from '../../model/capacity.ts';
import type { Rejected, Schedule } from '../../model/schedule.ts';
import type { Selection } from '../../model/selection.ts';
import { whyIneligible, type Candidate } from '../schedule/eligibility.ts';
import { preferenceOf } from '../schedule/preference.ts';
import { schedule } from '../schedule/schedule.ts';
import { allotmentId, type Allotment } from './allot.ts';
import type { Capacity } from './capacity.ts';

const [FITS, UNKNOWN, SHORT] = [0, 1, 2];

/** How the workloads would do on one eligible cluster. */
interface Rated {
  candidate: Candidate;
  name: string;
  group: number;
  fit: number;
  /** The part of its free room that they would take, in the fullest pool. Above 1 they do not fit. */
  load: number;
  /** The figures, as the end of a sentence that begins "it has". Empty without a workload. */
  room: () => string;
}

export function choiceId(cluster: string): string {
  return `choice ${cluster}`;
}

function rate(capacity: Capacity, selection: Selection, candidate: Candidate, count: number): Rated {
  const { metadata } = candidate.cluster;
  const { name } = metadata;
  const loads = new Map<string, number>();
  let unknown: string | undefined;
  let tightest: { key: string; fits: number; needs: number; load: number } | undefined;
  for (const { question, replicas } of capacity.workloadsOn(name)) {
    const { key } = question;
    const total = selection.divided.get(key)?.replicas;
    // A workload that is scaled to 0 should still go where it could start.
    const needs = Math.max(1, total === undefined ? replicas : Math.ceil(total / count));
    const [fits, scheduled = 0] = [capacity.fits(name, key), capacity.estimate(name, key)?.scheduled];
    if (fits === undefined) unknown ??= key;
    else {
      const own = needs <= scheduled ? 0 : (needs - scheduled) / Math.max(0, fits - scheduled);
      const pool = capacity.poolOf(name, key);
      loads.set(pool, (loads.get(pool) ?? 0) + own);
      if (!tightest || own > tightest.load) tightest = { key, fits, needs, load: own };
    }
  }
  const load = Math.max(0, ...loads.values());
  const fit = load > 1 + 1e-9 ? SHORT : unknown ? UNKNOWN : FITS;
  const room = (): string => {
    if (fit === UNKNOWN && unknown) return `no estimate of its room, since ${capacity.whyUnknown(name, unknown)}`;
    if (!tightest) return '';
    const { key, fits, needs } = tightest;
    const has = `room for ${counted(fits, 'replica')} of ${describeObject(key)}, which needs ${needs}`;
    if (fit === FITS) return has;
    const { fits: estimated = 0, limitedBy } = capacity.estimate(name, key) ?? {};
    if (fits >= needs) return `${has}, but not beside the other workloads`;
    return `${has}, ${estimated >= needs ? 'going by what its scheduler placed' : `for lack of ${limitedBy}`}`;
  };
  return { candidate, name, group: preferenceOf(capacity.input.placement, metadata), fit, load, room };
}

/** Known room comes first, and then the preferred group. Where nothing fits, the cluster that comes closest does. */
function byMerit(a: Rated, b: Rated): number {
  return a.fit - b.fit || (a.fit === SHORT && a.load !== b.load ? a.load - b.load : a.group - b.group);
}

/** A chosen cluster whose replicas have stayed unschedulable, and that no other chosen cluster can relieve. */
function isStuck(capacity: Capacity, selection: Selection, { name, fit }: Rated, chosen: readonly Rated[]): boolean {
  const { placement, placementHealth } = capacity.input;
  if (placement.spec.replicas?.whenUnschedulable !== 'Move' || !placementHealth.isLive(name)) return false;
  // Every workload is looked at, so that each one's clock runs.
  const stuck = capacity.workloadsOn(name).filter(({ question: { key }, replicas }) => {
    const total = selection.divided.get(key)?.replicas;
    const sent = total === undefined ? replicas : capacity.recall<Allotment>(allotmentId(name, key))?.replicas;
    if (capacity.shortOn(name, key, sent) === 0 || !capacity.hasLasted(`short ${name} ${key}`, moveAfterMs(placement)))
      return false;
    if (total === undefined) return true;
    return fit === SHORT && chosen.reduce((all, each) => all + (capacity.fits(each.name, key) ?? 0), 0) < total;
  });
  return stuck.length > 0;
}

/** The chosen clusters that give way now, and the clusters that may take their places. */
function swaps(capacity: Capacity, selection: Selection, rated: readonly Rated[]): { out: Rated[]; takers: Rated[] } {
  const { placement, placementHealth } = capacity.input;
  const chosen = rated.filter(({ candidate }) => candidate.chosen).reverse();
  const others = rated.filter(
    ({ candidate, name, fit }) =>
      !candidate.chosen &&
      !candidate.frozen &&
      fit !== SHORT &&
      placementHealth.isLive(name) &&
      !capacity.isPending(name),
  );
  const note = (out: Rated[], cause: 'Unschedulable' | 'Preferred'): Rated[] => {
    for (const { name } of out) {
      for (const { question, replicas } of capacity.workloadsOn(name)) {
        if (cause === 'Unschedulable' && capacity.clocks.has(`short ${name} ${question.key}`))
          capacity.noteOverrated(name, question.key);
        if (!selection.divided.has(question.key)) capacity.moved[cause] += replicas;
        else capacity.moved[cause] += capacity.recall<Allotment>(allotmentId(name, question.key))?.replicas ?? 0;
      }
    }
    return out;
  };
  const lastGroup = Math.max(...chosen.map(({ group }) => group));
  const recovered = others.filter(
    ({ name, group }) => group < lastGroup && capacity.hasLasted(`room ${name}`, returnAfterMs(placement)),
  );

  const roomy = others.filter(({ fit }) => fit === FITS);
  const stuck = chosen.filter((each) => isStuck(capacity, selection, each, chosen)).slice(0, roomy.length);
  if (stuck.length > 0) return { out: note(stuck, 'Unschedulable'), takers: roomy };

  // Unknown room takes the place only of a cluster that is live, and whose room is unknown too.
  const yields = (out: Rated, taker: Rated): boolean =>
    taker.group < out.group &&
    (taker.fit === FITS || (out.fit === UNKNOWN && placementHealth.isLive(out.name) && !capacity.isPending(out.name)));
  // One group returns in a plan, the most preferred, so that any of its clusters may take any of the places.
  const [best] = recovered;
  const takers = best ? recovered.filter((each) => byMerit(each, best) === 0) : [];
  const out = chosen.filter((each) => best && yields(each, best)).sort((a, b) => b.group - a.group);
  return { out: note(out.slice(0, takers.length), 'Preferred'), takers };
}

/** Why an eligible cluster was passed over, where its room or its group says more than that the count is reached. */
function refusal({ fit, group, room }: Rated, chosen: readonly Rated[], tense: 'has' | 'had'): Rejected | undefined {
  if (fit === SHORT || (fit === UNKNOWN && chosen.some((each) => each.fit === FITS)))
    return {
      reason: 'NoRoom',
      message: `${tense === 'had' ? 'when clusters were last chosen, ' : ''}it ${tense} ${room()}`,
    };
  if (chosen.some((each) => each.group > group))
    return {
      reason: 'NotPreferred',
      message: 'it is preferred, and is chosen once it has been well for clusters.returnAfter',
    };
  if (chosen.every((each) => each.group < group))
    return { reason: 'NotPreferred', message: 'the chosen clusters come before it in clusters.prefer' };
  return undefined;
}

/** Chooses the placement's clusters, and asks those whose room matters. */
export function scheduleByRoom(capacity: Capacity, selection: Selection, candidates: readonly Candidate[]): Schedule {
  const { placement } = capacity.input;
  const count = placement.spec.clusters?.count;
  const isStanding = usesCapacity(placement);
  if (count === undefined) {
    const all = schedule(placement, candidates);
    if (isStanding) capacity.ask(selection, all.chosen);
    return all;
  }

  const eligible = candidates.filter((candidate) => !whyIneligible(placement, candidate));
  const open = count - eligible.filter(({ chosen, failed }) => chosen && !failed).length;
  const contenders = eligible
    .filter(({ chosen, reachable }) => !chosen && reachable)
    .map(({ cluster }) => cluster.metadata.name);
  const isChoosing = open > 0 && contenders.length > open;
  if (isStanding)
    capacity.ask(
      selection,
      eligible.map(({ cluster }) => cluster.metadata.name),
    );
  else if (isChoosing) capacity.ask(selection, contenders);
  if (
    !isStanding &&
    !(isChoosing && contenders.some((name) => capacity.workloadsOn(name).some(({ hasNeeds }) => hasNeeds)))
  )
    return withStoredChoices(capacity, schedule(placement, candidates));
  if (isChoosing) capacity.waitFor(contenders);

  const rated = eligible.map((candidate) => rate(capacity, selection, candidate, count)).sort(byMerit);
  const { out = [], takers = [] } = open === 0 ? swaps(capacity, selection, rated) : {};
  const [leaving, favoured] = [new Set(out), new Set(out.length > 0 ? takers : [])];
  const ranked = new Map<Candidate, Candidate>();
  let rank = 0;
  for (const [index, each] of rated.entries()) {
    if (byMerit(rated[index - 1] ?? each, each) !== 0) rank++;
    const chosen = each.candidate.chosen && !leaving.has(each);
    ranked.set(each.candidate, { ...each.candidate, chosen, rank: favoured.has(each) ? rank - rated.length : rank });
  }
  const result = schedule(
    placement,
    candidates.map((candidate) => ranked.get(candidate) ?? candidate),
  );

  const { chosen = [], passed = [] } = Object.groupBy(rated, ({ name }) =>
    result.rejected.has(name) ? 'passed' : 'chosen',
  );
  for (const { candidate, name, room } of chosen)
    if (!candidate.chosen && room()) capacity.record(choiceId(name), { message: room() });
  for (const each of passed) {
    if (result.rejected.get(each.name)?.reason !== 'CountReached') continue;
    const cause = refusal(each, chosen, isStanding ? 'has' : 'had');
    if (cause) result.rejected.set(each.name, cause);
    // Without standing questions the figures are those of this choice, which also replaces what an earlier one said.
    if (!isStanding) capacity.record(choiceId(each.name), cause ?? {});
  }
  return withStoredChoices(capacity, result);
}

/** Carries on the figures behind earlier choices, and gives them as the cause where a cluster is still passed over. */
function withStoredChoices(capacity: Capacity, result: Schedule): Schedule {
  if (capacity.earlier.size === 0) return result;
  const isStanding = usesCapacity(capacity.input.placement);
  for (const name of [...result.chosen, ...result.rejected.keys()]) {
    const stored = capacity.recall<Partial<Rejected>>(choiceId(name));
    const rejected = result.rejected.get(name);
    if (!stored?.message || Boolean(stored.reason) !== Boolean(rejected)) continue;
    if (rejected && (isStanding || rejected.reason !== 'CountReached')) continue;
    capacity.record(choiceId(name), stored);
    if (stored.reason) result.rejected.set(name, { reason: stored.reason, message: stored.message });
  }
  return result;
}
