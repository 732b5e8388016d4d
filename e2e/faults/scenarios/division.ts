// Divided replicas, and failover.
import type { AnyObject } from '../../support/objects.ts';
import type { Episode, Scenario } from '../episode.ts';
import { tagOf, web } from './objects.ts';

function sumOver({ members }: Episode, count: (member: string) => number | undefined): number {
  return members.reduce((sum, member) => sum + (count(member) ?? 0), 0);
}

function replicasOf(workload: AnyObject | undefined): number {
  return workload?.['spec'].replicas ?? 0;
}

/** The pods that are ready: an increase counts once it has finished, and a decrease as soon as it is written. */
function capacity(episode: Episode, workload: AnyObject): number {
  return sumOver(episode, (member) =>
    Math.min(replicasOf(episode.running(member, workload)), replicasOf(episode.copy(member, workload))),
  );
}

/** Waits until exactly this many run, and no other is asked for. */
function expectReplicas(episode: Episode, workload: AnyObject, total: number): Promise<void> {
  const asked = () => sumOver(episode, (member) => replicasOf(episode.copy(member, workload)));
  const settled = () => asked() === total && capacity(episode, workload) === total;
  return episode.expect('replicas-add-up', `${total} replicas run`, settled);
}

/**
 * Forbids running fewer pods. The watch that shows a decrease may be ahead of the one that shows the increase, but the
 * witness has seen the increase by then, since it is the witness that finishes it.
 */
function protectCapacity(episode: Episode, workload: AnyObject, total: number): () => void {
  const short = () => capacity(episode, workload) < total && `${capacity(episode, workload)}`;
  return episode.forbid('capacity-stays', `fewer than ${total} replicas run`, short);
}

async function moveShares(episode: Episode): Promise<void> {
  const { members, dice } = episode;
  const object = web(episode, 'first');
  // Weights that add up to the replicas are met exactly.
  const shares = () => new Map(dice.some(members).map((member) => [member, 1 + dice.below(4)]));
  let lift: (() => void) | undefined;
  let total = 0;
  for (let moves = 0; moves < 3; moves++) {
    const wanted = shares();
    const next = wanted.values().reduce((sum, share) => sum + share);
    const weights = [...wanted].map(([name, weight]) => ({ clusters: { names: [name] }, weight }));
    // Scaling first and moving second keeps the promise about each apart.
    if (next !== total) {
      lift?.();
      total = next;
      await episode.put(web(episode, 'first', { replicas: total }));
      if (moves > 0) await expectReplicas(episode, object, total);
      lift = moves > 0 ? protectCapacity(episode, object, total) : undefined;
    }
    await episode.place({ clusters: { names: [...wanted.keys()] }, replicas: { mode: 'Divide', weights } });
    const hasShare = (member: string) => replicasOf(episode.copy(member, object)) === (wanted.get(member) ?? 0);
    await episode.expectEverywhere('replicas-add-up', 'the share is right', hasShare);
    await expectReplicas(episode, object, total);
    await episode.expectReady();
    lift ??= protectCapacity(episode, object, total);
  }
}

async function divideCounts(episode: Episode): Promise<void> {
  const { namespace, members, dice } = episode;
  const replicas = 3 * members.length;
  const [partition, maxSurge, minAvailable] = [
    replicas - 1 - dice.below(3),
    members.length + 1,
    replicas - members.length,
  ];
  const stateless = web(episode, 'first', { replicas, spec: { strategy: { rollingUpdate: { maxSurge } } } });
  const selector = { matchLabels: { app: 'db' } };
  const template = { ...stateless['spec'].template, metadata: { labels: selector.matchLabels } };
  const metadata = { namespace, name: 'db' };
  const spec = { replicas, selector, template, serviceName: 'db', updateStrategy: { rollingUpdate: { partition } } };
  const stateful = { apiVersion: 'apps/v1', kind: 'StatefulSet', metadata, spec };
  const budget = { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata, spec: { selector, minAvailable } };
  await episode.put(stateless, stateful, budget);
  await episode.place({ replicas: { mode: 'Divide' } });
  await expectReplicas(episode, stateful, replicas);

  const counts: [string, number, AnyObject, (spec: any) => number][] = [
    ['partition', partition, stateful, (live) => live.updateStrategy.rollingUpdate.partition],
    ['maxSurge', maxSurge, stateless, (live) => live.strategy.rollingUpdate.maxSurge],
    ['minAvailable', minAvailable, budget, (live) => live.minAvailable],
  ];
  for (const [field, total, object, read] of counts) {
    const countOn = (member: string) => episode.copy(member, object) && read(episode.copy(member, object)?.['spec']);
    await episode.expect('counts-divided', `${field} adds up to ${total}`, () => sumOver(episode, countOn) === total);
  }
}

/** Other faults may fail a cluster over as well, so the script asks only where the replicas are not. */
async function failOver(episode: Episode, spec: Parameters<Episode['place']>[0]): Promise<void> {
  const { members } = episode;
  const total = members.length;
  const object = web(episode, 'first', { replicas: total });
  const runsOn = (member: string) => replicasOf(episode.running(member, object));
  await episode.put(object);
  await episode.place({ ...spec, failover: { after: '2s' } });
  await expectReplicas(episode, object, total);
  await episode.expectReady();
  await episode.expect('replicas-add-up', 'they still run', () => capacity(episode, object) >= total);
  protectCapacity(episode, object, total);

  await episode.outage((injector) => {
    const lost = members.find(runsOn) ?? episode.a;
    const elsewhere = () => sumOver(episode, (member) => (member === lost ? 0 : runsOn(member)));
    return injector.withoutLink(lost, () =>
      episode.expect('failover-replaces', `others take over from ${lost}`, () => elsewhere() >= total),
    );
  });
  await episode.put(web(episode, 'second', { replicas: total }));
  // Without failover it stays where it is, whatever happens next.
  await episode.place(spec);
  await episode.expectReady();
  const isCurrent = (member: string) => [undefined, 'second'].includes(tagOf(episode.copy(member, object)));
  await episode.expectEverywhere('failover-replaces', 'no old copy is left', isCurrent);
  await expectReplicas(episode, object, total);
}

export const DIVISION_SCENARIOS: Scenario[] = [
  { name: 'shares', play: moveShares },
  { name: 'counts', play: divideCounts },
  { name: 'failover-one', play: (episode) => failOver(episode, { clusters: { count: 1 } }) },
  { name: 'failover-divided', play: (episode) => failOver(episode, { replicas: { mode: 'Divide' } }) },
];
