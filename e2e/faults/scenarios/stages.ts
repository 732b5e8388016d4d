// Staged rollouts, in which A is the canary.
import { TAINTS } from '@skein/common';
import type { Episode, Scenario } from '../episode.ts';
import { claim, expectRunning, MEMBER_CLASS, tagOf, web } from './objects.ts';

const CANARY = 'canary';

function canaryOn(member: string): object {
  return { maxUnavailable: '100%', stages: [{ name: CANARY, clusters: { names: [member] } }] };
}

/** Waits until the latest revision has passed every stage, and returns its name. */
async function expectStable(episode: Episode): Promise<string | undefined> {
  const isStable = () => episode.status?.rollout?.stableSnapshotName === episode.status?.snapshotName;
  await episode.expect('change-arrives', 'the rollout ends', () => episode.reason === 'Ready' && isStable());
  return episode.placement?.status?.snapshotName;
}

/** The canary's phase in a revision other than these. */
function phaseAfter({ status }: Episode, ...earlier: (string | undefined)[]): string | undefined {
  return earlier.includes(status?.rollout?.snapshotName) ? undefined : status?.rollout?.stages[0]?.phase;
}

async function withoutEvidence(episode: Episode): Promise<void> {
  const { a, b } = episode;
  const check = 'stage-needs-evidence';
  const one = (tag: string) => web(episode, tag, { replicas: 1 });
  await episode.put(one('first'));
  await episode.place({
    clusters: { names: [a, b] },
    replicas: { mode: 'Divide', weights: [{ clusters: { names: [b] }, weight: 1_000_000 }] },
    rollout: canaryOn(a),
  });
  await expectRunning(episode, 'first', [b]);
  const first = await expectStable(episode);

  const isUpdated = () => tagOf(episode.copy(b, one(''))) === 'untried';
  const allow = episode.forbid(check, `${b} was updated, although no pod ran on ${a}`, isUpdated);
  await episode.put(one('untried'));
  await episode.expect(check, 'the stage waits for approval', () => phaseAfter(episode, first) === 'AwaitingApproval');
  await episode.linger();
  allow();
  await episode.approve(CANARY);
  await episode.expect(check, 'the approval passes the stage', isUpdated);
  await expectStable(episode);
}

/** Takes A out of the canary stage, or puts it back. The result is added to the Placement's `clusters`. */
type Departure = (episode: Episode, isAway: boolean, label: string) => Promise<object>;

const DEPARTURES: Record<string, Departure> = {
  async drained(episode, isAway) {
    await episode.patchCluster(episode.a, {
      spec: { taints: isAway ? [{ key: TAINTS.drained, effect: 'NoExecute' }] : null },
    });
    return { tolerations: [] };
  },
  async relabelled(episode, isAway, label) {
    await episode.patchCluster(episode.a, { metadata: { labels: { [label]: isAway ? null : CANARY } } });
    return {};
  },
  dropped: async ({ members }, isAway) => ({ names: members.slice(isAway ? 1 : 0) }),
};

async function halt(episode: Episode, depart: Departure): Promise<void> {
  const { namespace: label, members, a } = episode;
  const stages = [{ name: CANARY, clusters: { selector: { matchLabels: { [label]: CANARY } } } }];
  const place = async (isAway: boolean) =>
    episode.place({
      clusters: await depart(episode, isAway, label),
      rollout: { maxUnavailable: '100%', progressDeadline: '3s', stages },
      // A new generation, whose status shows that the hub knows of the change.
      revisionHistoryLimit: isAway ? 9 : 10,
    });
  await episode.patchCluster(a, { metadata: { labels: { [label]: CANARY } } });
  episode.atEnd(async () => {
    await depart(episode, false, label);
    await episode.patchCluster(a, { metadata: { labels: { [label]: null } } });
  });
  await episode.put(web(episode, 'first'));
  await place(false);
  await expectRunning(episode, 'first');
  const first = await expectStable(episode);

  const hasBad = (member: string) => tagOf(episode.copy(member, web(episode, 'bad'))) === 'bad';
  episode.stall((_, workload) => tagOf(workload) === 'bad');
  episode.forbid('halt-holds', 'the halted revision went on', () => members.slice(1).find(hasBad));
  await episode.put(web(episode, 'bad'));
  await episode.expect(
    'change-arrives',
    'the rollout halts',
    () => hasBad(a) && phaseAfter(episode, first) === 'Halted',
  );
  await place(true);
  await episode.expect('change-arrives', 'the hub has seen the canary leave', () => episode.status);
  await episode.linger();

  await place(false);
  await episode.put(web(episode, 'mended'));
  await expectRunning(episode, 'mended');
  await expectStable(episode);
}

async function restingClaim(episode: Episode): Promise<void> {
  const data = claim(episode, MEMBER_CLASS);
  await episode.put(data, web(episode, 'first'));
  await episode.place({ rollout: canaryOn(episode.a) });
  await episode.expectEverywhere('resting-claim-passes', 'the claim is', (member) => episode.copy(member, data));
  await expectStable(episode);
  await episode.put(web(episode, 'second'));
  const isUpdated = (member: string) => tagOf(episode.copy(member, web(episode, ''))) === 'second';
  await episode.expectEverywhere('resting-claim-passes', 'the next revision is', isUpdated);
}

export const STAGE_SCENARIOS: Scenario[] = [
  { name: 'no-evidence', play: withoutEvidence },
  ...Object.entries(DEPARTURES).map(([how, depart]) => ({
    name: `halt-${how}`,
    play: (episode: Episode) => halt(episode, depart),
  })),
  { name: 'resting', play: restingClaim },
];
