import type { Episode, Scenario } from '../episode.ts';
import { claim, containerOf, DEPLOYMENTS_ONLY, expectRunning, HUB_CLASS, secret, tagOf, web } from './objects.ts';

function overrideOn(member: string, spec: object): object {
  return { clusters: { names: [member] }, resources: DEPLOYMENTS_ONLY, patch: { spec } };
}

/** Overrides and content change in turn. No member may ever hold another's values, or an object that it is to omit. */
async function perCluster(episode: Episode): Promise<void> {
  const { members, b } = episode;
  const object = web(episode, 'first');
  const place = (prefix: string, omitted: string[]) => {
    const env = [{ name: 'WHERE', value: `${prefix} \${cluster.name}` }];
    const patch = { spec: { template: { spec: { containers: [{ name: 'app', env }] } } } };
    return episode.place({
      overrides: [{ patch }, ...omitted.map((name) => ({ clusters: { names: [name] }, omit: true }))],
    });
  };
  const valueOn = (member: string): string => containerOf(episode.copy(member, object))?.['env']?.[0].value ?? '';
  const isForeign = (member: string) => episode.copy(member, object) && !valueOn(member).endsWith(` ${member}`);
  episode.forbid('override-applied', 'a copy lacks its override', () => members.find(isForeign));
  const admit = episode.forbid('override-applied', `it was not omitted on ${b}`, () => episode.copy(b, object));
  const others = members.filter((member) => member !== b);
  await episode.put(object);
  await place('on', [b]);
  await expectRunning(episode, 'first', others);
  for (const member of others) episode.protect('wanted-copy-stays', member, object);
  await episode.put(web(episode, 'second'));
  admit();
  await place('in', []);
  const isCurrent = (each: string) => valueOn(each) === `in ${each}` && tagOf(episode.copy(each, object)) === 'second';
  await episode.expectEverywhere('override-applied', 'the new override and image are', isCurrent);
}

async function overDefault(episode: Episode): Promise<void> {
  const { a, dice } = episode;
  const object = web(episode, 'first');
  const strategyOn = (member: string) => episode.copy(member, object)?.['spec'].strategy.type;
  await episode.put(object);
  if (dice.oneIn(2)) {
    await episode.place();
    await expectRunning(episode, 'first');
  }
  await episode.place({ overrides: [overrideOn(a, { strategy: { type: 'Recreate' } })] });
  const isRight = (member: string) => strategyOn(member) === (member === a ? 'Recreate' : 'RollingUpdate');
  await episode.expectEverywhere('override-beats-default', 'the strategy is right', isRight);
}

async function memberDefault(episode: Episode): Promise<void> {
  const data = claim(episode);
  const hasHubClass = (member: string) => episode.copy(member, data)?.['spec'].storageClassName === HUB_CLASS;
  episode.forbid('member-default-stays', "a claim has the hub's default class", () =>
    episode.members.find(hasHubClass),
  );
  await episode.put(data);
  await episode.place();
  await episode.expectEverywhere('change-arrives', 'the claim is', (member) => episode.copy(member, data));
}

/** An override that names a Secret moves from A to B. */
async function overrideDependency(episode: Episode): Promise<void> {
  const { members, a, b } = episode;
  const check = 'override-dependency-follows';
  const credentials = secret(episode, 'registry');
  const has = (member: string) => episode.copy(member, credentials) !== undefined;
  const allowed = new Set<string>();
  episode.forbid(check, 'the Secret is where nothing names it', () => members.find((m) => has(m) && !allowed.has(m)));
  await episode.put(credentials, web(episode, 'first'));
  for (const member of [a, b]) {
    allowed.add(member);
    const overrides = [overrideOn(member, { template: { spec: { imagePullSecrets: [{ name: 'registry' }] } } })];
    await episode.place({ resources: DEPLOYMENTS_ONLY, overrides });
    await episode.expect(check, `the Secret is on ${member}`, () => has(member));
  }
  await episode.expect('unused-dependency-goes', `the Secret leaves ${a}`, () => !has(a));
}

export const OVERRIDE_SCENARIOS: Scenario[] = [
  { name: 'per-cluster', play: perCluster },
  { name: 'over-default', play: overDefault },
  { name: 'member-default', play: memberDefault },
  { name: 'pull-secret', play: overrideDependency },
];
