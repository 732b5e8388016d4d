// Rollouts with `onFailure: Rollback`, in which A is the canary.
import { configMap } from '../../support/fixtures.ts';
import type { Episode, Scenario } from '../episode.ts';
import { readsAsRolledOut } from '../ledger.ts';
import { HUB } from '../witness.ts';
import { expectRunning, tagOf, web } from './objects.ts';

function place(episode: Episode, progressDeadline: string): Promise<void> {
  const stages = [{ name: 'canary', clusters: { names: [episode.a] } }];
  return episode.place({
    rollout: { onFailure: 'Rollback', maxUnavailable: '100%', progressDeadline, stages },
    revisionHistoryLimit: 0,
  });
}

function expectStable(episode: Episode): Promise<void> {
  const isStable = () => episode.status?.rollout?.stableSnapshotName === episode.status?.snapshotName;
  return episode.expect('change-arrives', 'the rollout ends', () => episode.reason === 'Ready' && isStable());
}

async function rollBack(episode: Episode): Promise<void> {
  const { namespace, members, a } = episode;
  const [bad, settings] = [web(episode, 'bad'), (value: string) => configMap(namespace, 'settings', { value })];
  const hasBad = (member: string) => tagOf(episode.copy(member, bad)) === 'bad';
  const hasValue = (value: string) => (member: string) => episode.copy(member, settings(''))?.['data'].value === value;
  await episode.put(web(episode, 'first'), settings('first'));
  await place(episode, '10m');
  await expectRunning(episode, 'first');
  await episode.expectEverywhere('change-arrives', 'the ConfigMap is', hasValue('first'));
  await expectStable(episode);

  episode.stall((_, workload) => tagOf(workload) === 'bad');
  episode.forbid('halt-holds', 'the failing revision went on', () => members.slice(1).find(hasBad));
  episode.forbid('rollback-status-true', "the hub's failing Deployment read as rolled out", () => {
    const live = episode.copy(HUB, bad);
    return live && tagOf(live) === 'bad' && readsAsRolledOut(live);
  });
  await episode.put(bad);
  await episode.expect('change-arrives', 'the canary has the failing revision', () => hasBad(a));
  // Under faults any revision could miss so short a deadline, so only the failing one gets it.
  await place(episode, '2s');
  await episode.expect('rollback-returns', 'the canary is back', () => episode.reason === 'RolledBack' && !hasBad(a));
  episode.forbid('rollback-holds', 'the failing revision came back', () => hasBad(a));
  await place(episode, '10m');
  await episode.expect('change-arrives', 'the hub has seen the longer deadline', () => episode.status);

  await episode.put(settings('second'));
  await episode.expectEverywhere('rollback-holds', 'another change arrives', hasValue('second'));
  await episode.linger();
  await episode.put(web(episode, 'mended'));
  await expectRunning(episode, 'mended');
  await expectStable(episode);
}

export const ROLLBACK_SCENARIOS: Scenario[] = [{ name: 'rollback', play: rollBack }];
