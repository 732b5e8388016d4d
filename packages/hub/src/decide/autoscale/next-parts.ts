// One step towards the wanted bounds. A cluster's maximum rises only by what no other cluster may still be using, so the
// maxima that are in force never add up to more than the user's.
import { NO_PART, type AutoscaledWorkload, type Part } from '../../model/autoscaling.ts';
import { counted, listSome, sumBy } from '@skein/common';
import { clamp, type ScaledCluster, type ScalingInput } from './inputs.ts';
import { wantedBounds, type WantedBounds } from './wanted-bounds.ts';

/** By cluster: the maxima that can be sent now. */
function nextMaxima({ autoscaler, clusters }: ScalingInput, { byCluster }: WantedBounds): Map<string, number> {
  // A cluster has one change under way at most. Otherwise a late report of an earlier one could pass for the last.
  const movable = clusters.flatMap(({ name, part }) => {
    const wanted = byCluster.get(name);
    return wanted && !part.pending ? [{ name, part, wanted, max: Math.min(wanted.max, part.max) }] : [];
  });
  let free = autoscaler.max - sumBy(clusters, ({ part, lost }) => (lost ? 0 : part.held));
  const raise = (each: (typeof movable)[number], to: number): void => {
    const taken = Math.max(each.part.held, each.max);
    each.max = Math.max(each.max, Math.min(to, taken + Math.max(0, free)));
    free -= Math.max(0, each.max - taken);
  };
  for (const each of movable) {
    // A cluster is started with all of its pods or not yet, since only its autoscaler can add any later.
    if (each.part.max > 0 || each.wanted.needed - each.part.held <= free) raise(each, each.wanted.needed);
  }
  const maxima = (): Map<string, number> => new Map(movable.map(({ name, max }) => [name, max]));
  const needed = maxima();
  const isServed = clusters.every(
    ({ name, part }) => (needed.get(name) ?? part.max) >= (byCluster.get(name)?.needed ?? 0),
  );
  if (isServed) for (const each of movable) raise(each, each.wanted.max);
  return maxima();
}

function limitOf(
  { autoscaler, clusters }: ScalingInput,
  wanted: WantedBounds,
  replicas: number,
): AutoscaledWorkload['limit'] {
  const { short } = wanted;
  const names = listSome(short.map(({ name }) => name));
  if (short.length > 0 && replicas >= autoscaler.max)
    return {
      reason: 'TooManyReplicas',
      message: `the load on ${names} asks for more than the fleet's maximum of ${autoscaler.max}`,
    };
  const holders = clusters.filter(({ fixed, lost, part }) => fixed && !lost && part.held > part.replicas);
  if (holders.length > 0 && short.some(({ lacksRoom }) => !lacksRoom)) {
    const held = counted(
      sumBy(holders, ({ part }) => part.held),
      'replica',
    );
    const where = listSome(holders.map(({ name }) => name));
    return {
      reason: 'HeldElsewhere',
      message: `the load on ${names} asks for more pods, but ${held} of the maximum of ${autoscaler.max} must stay with ${where}, whose bounds cannot be changed now`,
    };
  }
  if (short.length > 0 && short.every(({ lacksRoom }) => lacksRoom))
    return { reason: 'NoRoom', message: `the load on ${names} asks for more pods than there is room for there` };
  const need = sumBy(clusters, ({ need, part }) => (part.max > 0 ? (need ?? part.replicas) : 0));
  return replicas <= autoscaler.min && Math.ceil(need) < autoscaler.min
    ? { reason: 'TooFewReplicas', message: `the load asks for fewer than the fleet's minimum of ${autoscaler.min}` }
    : undefined;
}

/** Each cluster's next bounds and share. The caller decides whether it is sent its autoscaler yet. */
export function nextParts(input: ScalingInput): Omit<AutoscaledWorkload, 'autoscaler'> {
  const { clusters } = input;
  const count = (parts: Iterable<Part>): number => sumBy(parts, ({ max, replicas }) => (max > 0 ? replicas : 0));
  // With nowhere to go, every cluster keeps its autoscaler.
  if (!clusters.some(({ weight, fixed }) => weight > 0 && !fixed)) {
    const parts = new Map(clusters.map(({ name, part }) => [name, part]));
    const until = Math.max(0, ...parts.values().map((part) => part.until ?? 0));
    return { parts, replicas: Math.max(until, count(parts.values())), limit: undefined };
  }
  const wanted = wantedBounds(input);
  const maxima = nextMaxima(input, wanted);
  const stays = ({ name }: ScaledCluster): boolean => wanted.staying.has(name);
  const available = sumBy(clusters.filter(stays), (each) => Math.min(each.available, each.part.max));
  const until = available < wanted.until ? wanted.until : 0;

  const nextPart = (cluster: ScaledCluster): Part => {
    const { name, part } = cluster;
    if (!stays(cluster)) {
      // Its count changes only once its autoscaler is gone. Until then the agent would leave the count alone.
      const keepsPods = part.replicas > 0 && (until > 0 || (!cluster.lost && (part.autoscaler ?? part.pending)));
      return keepsPods ? { ...part, min: 0, max: 0, until: wanted.until, raised: undefined } : NO_PART;
    }
    const [max, bounds] = [maxima.get(name), wanted.byCluster.get(name)];
    if (!max || !bounds) return part;
    const min = Math.min(bounds.min, max);
    const replicas = part.autoscaler ? part.replicas : clamp(part.max > 0 ? part.replicas : bounds.needed, min, max);
    return { ...part, min, max, replicas, until: undefined, raised: wanted.raised.has(name) || undefined };
  };
  const parts = new Map(clusters.map((each) => [each.name, nextPart(each)]));
  const replicas = Math.max(until, count(parts.values()));
  return { parts, replicas, limit: limitOf(input, wanted, replicas) };
}
