// What users do at the top, when one of its members is a region. An episode's members are the clusters that run things:
// the direct member and the leaves. Whenever the top says that something is done, it must be so on all of them.
import { join } from 'node:path';
import { PLACEMENTS } from '@skein/common';
import { getAt, nameKey } from '@skein/kube';
import type { Fleet } from '@skein/sandbox';
import { configMap } from '../../support/fixtures.ts';
import type { AnyObject } from '../../support/objects.ts';
import type { Check } from '../checks.ts';
import { persist, type Episode, type Scenario } from '../episode.ts';
import type { Injector } from '../injector.ts';
import { readiness, readsAsRolledOut } from '../ledger.ts';
import { HUB } from '../witness.ts';
import { expectRunning, tagOf, web, withMetadata } from './objects.ts';
import { protectAll } from './restore.ts';

export const [DIRECT, REGION] = ['direct', 'region'];
/** The region divides the workloads that have this label. */
export const DIVIDE_LABEL = 'example.com/divide';

/** Asks each cluster's own API server, since the witness may be late. */
async function verify(
  episode: Episode,
  check: Check,
  kind: string,
  whyWrong: (objects: AnyObject[], member: string) => string | false | undefined,
): Promise<void> {
  const { around, namespace } = episode;
  const ask = async ({ name, client }: Fleet['members'][number]) => {
    const { resource } = around.witness.cache(name, kind);
    const cause = whyWrong(await persist(() => client.list<AnyObject>(resource, { namespace })), name);
    return cause ? [`${name} ${cause}`] : [];
  };
  const found = (await Promise.all(around.fleet.members.map(ask))).flat();
  episode.forbid(check, 'the top says that it is done', () => found.join(', '))();
}

/** Deletes the Placement. Once that is gone, so must its objects be. Only a region also vouches for its hook Jobs. */
export async function withdraw(episode: Episode): Promise<void> {
  if (!(await episode.withdraw())) return;
  const has = (kind: string) => (objects: AnyObject[], member: string) =>
    !(kind === 'Job' && member === DIRECT) && objects[0] && `still has the ${kind} ${objects[0].metadata.name}`;
  const kinds = ['ConfigMap', 'Deployment', 'Job'];
  await Promise.all(kinds.map((kind) => verify(episode, 'withdrawal-ends', kind, has(kind))));
}

/** A ConfigMap has no status. Its content returns to what it was, so that an old report could pass for a new one. */
async function edits(episode: Episode): Promise<void> {
  const { namespace, dice, members } = episode;
  const stable = configMap(namespace, 'stable');
  await episode.put(stable);
  await episode.place();
  await episode.expectReady();
  await episode.expectEverywhere('change-arrives', 'the ConfigMap is', (member) => episode.copy(member, stable));
  for (const member of members) episode.protect('wanted-copy-stays', member, stable);
  for (let steps = 2 + dice.below(6), last: string | undefined; steps > 0; steps--) {
    const colour = (last = dice.pick(['red', 'blue', undefined].filter((each) => each !== last)));
    const [changing, revision] = [configMap(namespace, 'changing', { colour }), episode.status?.revision ?? 0];
    await (colour ? episode.put(changing) : episode.remove(changing));
    const isDone = () => (episode.status?.revision ?? 0) > revision && episode.reason === 'Ready';
    await episode.expect('change-arrives', 'the next revision is Ready', isDone);
    await verify(episode, 'ready-true', 'ConfigMap', (objects) => {
      const found = getAt(
        objects.find(({ metadata }) => metadata.name === 'changing'),
        '/data/colour',
      );
      return found !== colour && `has ${JSON.stringify(found)}, and not ${colour}`;
    });
  }
}

function rolledOutAtTop(episode: Episode, workload: AnyObject): boolean {
  const live = episode.copy(HUB, workload);
  const isSame = tagOf(live) === tagOf(workload) && live?.['spec'].replicas === workload['spec'].replicas;
  return live !== undefined && isSame && readsAsRolledOut(live);
}

/** The region is the first stage or the last. One cluster of the first is slow. */
async function stages(episode: Episode): Promise<void> {
  const { members, dice } = episode;
  const first = dice.pick([REGION, REGION, DIRECT]);
  const { early = [], late = [] } = Object.groupBy(members, (name) =>
    (name === DIRECT) === (first === DIRECT) ? 'early' : 'late',
  );
  for (const tag of ['first', 'second', 'third']) {
    const workload = web(episode, tag);
    const lacking = (among: string[]) => among.find((member) => tagOf(episode.running(member, workload)) !== tag);
    const isSentOn = () => late.some((member) => tagOf(episode.copy(member, workload)) === tag);
    const slow = dice.pick<string>(early);
    const lifts = [
      episode.forbid('rollout-status-true', `${tag} reads as rolled out, and does not run on`, () =>
        rolledOutAtTop(episode, workload) ? lacking(members) : undefined,
      ),
      episode.forbid('stage-waits', `${tag} went on before it ran on`, () => isSentOn() && lacking(early)),
    ];
    const resume = episode.stall((member) => member === slow);
    await episode.put(workload);
    await episode.place({ rollout: { stages: [{ name: 'first', clusters: { names: [first] } }] } });
    await episode.expect('change-arrives', `${tag} is on ${slow}`, () => tagOf(episode.copy(slow, workload)) === tag);
    await episode.linger();
    resume();
    await expectRunning(episode, tag);
    await episode.expect('change-arrives', `${tag} reads as rolled out`, () => rolledOutAtTop(episode, workload));
    await episode.expectReady();
    for (const lift of lifts) lift();
  }
}

/** Both hubs divide. */
async function shares(episode: Episode): Promise<void> {
  const { members, dice } = episode;
  for (const replicas of dice.shuffled([1, 4, 7, 12]).slice(0, 3)) {
    const workload = withMetadata(web(episode, 'first', { replicas }), { labels: { [DIVIDE_LABEL]: 'true' } });
    await episode.put(workload);
    await episode.place({ replicas: { mode: 'Divide' } });
    await episode.expect('change-arrives', `${replicas} read as rolled out`, () => rolledOutAtTop(episode, workload));
    const counts = members.map((member) => episode.running(member, workload)?.['spec'].replicas ?? 0);
    const isWrong = counts.reduce((sum, count) => sum + count) !== replicas;
    episode.forbid('replicas-add-up', `${replicas} read as rolled out, and ${counts.join(' + ')} run`, () => isWrong)();
    await episode.expectReady();
  }
}

export const TIER_SCENARIOS: Scenario[] = [
  { name: 'edits', play: edits },
  { name: 'more-edits', play: edits },
  { name: 'stages', play: stages },
  { name: 'shares', play: shares },
];

export interface RegionRestoreOptions {
  region: Fleet;
  injector: Injector;
  /** Runs `kubectl skein` against the region's hub, and throws if that fails. */
  plugin: (args: string[]) => Promise<unknown>;
  /** Gives the region a new token for the top. */
  renewToken: () => Promise<unknown>;
  startFaults: () => void;
}

/** Loses all of the region's data, and restores a backup that lacks this episode's last change. It needs a fleet at rest. */
export function regionRestoreScenario({
  region,
  injector,
  plugin,
  renewToken,
  startFaults,
}: RegionRestoreOptions): Scenario {
  const play = async (episode: Episode) => {
    const { witness } = episode.around;
    const file = join(region.hub.directory, 'hub.backup');
    const change = async (age: string) => {
      const revision = episode.status?.revision ?? 0;
      await episode.put(configMap(episode.namespace, 'edited', { age }));
      await episode.place();
      const isDone = () => (episode.status?.revision ?? 0) > revision && episode.reason === 'Ready';
      await episode.expect('restore-recovers', `the ${age} content is Ready`, isDone);
      await verify(episode, 'ready-true', 'ConfigMap', ([copy]) => copy?.['data'].age !== age && `lacks ${age}`);
    };
    await change('old');
    await persist(() => plugin(['backup', file]));
    await change('new');

    await witness.catchUp();
    const placements = witness.cache(HUB, PLACEMENTS.kind);
    const isReady = (live: AnyObject | undefined) => live && readiness(live)?.status === 'True';
    const ready = placements.all().filter(isReady);
    const lift = protectAll(episode);
    await renewToken();
    startFaults();
    await injector.outage(episode, () =>
      injector.withoutHubs(async () => {
        await injector.loseHubData();
        await persist(() => plugin(['restore', file, '--yes']));
      }),
    );
    // Only the restored region can say that it has a new object, so Ready is no leftover from before.
    const [added, revision] = [configMap(episode.namespace, 'later'), episode.status?.revision ?? 0];
    await episode.put(added);
    const isDone = () => (episode.status?.revision ?? 0) > revision && episode.reason === 'Ready';
    await episode.expect('restore-recovers', 'a later change is Ready', isDone);
    for (const { metadata } of ready)
      await episode.expect('restore-recovers', `${nameKey(metadata)} is Ready`, () =>
        isReady(placements.get(metadata)),
      );
    await witness.catchUp();
    lift();
  };
  return { name: 'region-restore', play };
}
