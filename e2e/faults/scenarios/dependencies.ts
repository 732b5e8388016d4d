import { sleep } from '@skein/kube';
import { configMap } from '../../support/fixtures.ts';
import type { Check } from '../checks.ts';
import type { Episode, Scenario } from '../episode.ts';
import { DEPLOYMENTS_ONLY, expectRunning, refusedOn, secret, tagOf, web, withMetadata } from './objects.ts';

function usingSettings(episode: Episode, tag: string, name: string) {
  return web(episode, tag, { container: { envFrom: [{ configMapRef: { name } }] } });
}

/** Points the Deployment from one ConfigMap to another, with an image that does not come to run on A. */
async function repoint(episode: Episode, check: Check, tag: string): Promise<void> {
  const { namespace, members, a, b, dice } = episode;
  const [before, after] = [configMap(namespace, 'old'), configMap(namespace, 'new')];
  const first = usingSettings(episode, 'first', 'old');
  await episode.put(before, after, first);
  await episode.place({ resources: DEPLOYMENTS_ONLY });
  await episode.expectEverywhere('change-arrives', 'old is', (member) => episode.copy(member, before));
  await expectRunning(episode, 'first');

  for (const member of members)
    episode.protect(check, member, before, () => tagOf(episode.running(member, first)) === 'first');
  episode.stall((member, workload) => member === a && tagOf(workload) === tag);
  await episode.put(usingSettings(episode, tag, 'new'));
  if (dice.oneIn(2)) await episode.remove(before);
  await episode.expect('unused-dependency-goes', `old leaves ${b}`, () => !episode.copy(b, before));
  await episode.expect('change-arrives', `new is on ${a}`, () => episode.copy(a, after));
  await episode.linger();

  for (const member of members)
    if (episode.copy(member, after)) episode.protect('required-dependency-stays', member, after);
  await episode.put(usingSettings(episode, 'mended', 'new'));
  await expectRunning(episode, 'mended');
  await episode.expectEverywhere('unused-dependency-goes', 'old is gone', (member) => !episode.copy(member, before));
}

/** Points the Deployment at one new ConfigMap after another, as a generator of hashed names does, without waiting. */
async function churn(episode: Episode): Promise<void> {
  const { namespace, members, dice } = episode;
  const tags = Array.from({ length: 6 }, (_, i) => `v${i}`);
  const has = (member: string, tag: string) => episode.copy(member, configMap(namespace, tag)) !== undefined;
  for (const member of members) {
    const seen = new Set<string | undefined>();
    episode.forbid('dependency-outlasts-old-pods', `pods on ${member} lost their ConfigMap`, () => {
      for (const tag of tags) if (has(member, tag)) seen.add(tag);
      const tag = tagOf(episode.running(member, web(episode, '')));
      return tag && seen.has(tag) && !has(member, tag) && tag;
    });
  }
  await episode.place({ resources: DEPLOYMENTS_ONLY });
  for (const [i, tag] of tags.entries()) {
    await episode.put(configMap(namespace, tag), usingSettings(episode, tag, tag));
    if (i > 0 && dice.oneIn(2)) await episode.remove(configMap(namespace, tags[i - 1]));
    if (i === 0 || i === tags.length - 1) await expectRunning(episode, tag);
    else await sleep(dice.below(2000));
  }
  const hasOnlyLast = (member: string) => tags.every((tag) => has(member, tag) === (tag === tags.at(-1)));
  await episode.expectEverywhere('unused-dependency-goes', 'only the last ConfigMap is', hasOnlyLast);
}

async function placeWithSecret(episode: Episode, check: Check) {
  const password = secret(episode, 'password');
  const using = (tag: string) => web(episode, tag, { container: { envFrom: [{ secretRef: { name: 'password' } }] } });
  await episode.put(password, using('first'));
  await episode.place({ resources: DEPLOYMENTS_ONLY });
  await episode.expectEverywhere('change-arrives', 'the Secret is', (member) => episode.copy(member, password));
  await expectRunning(episode, 'first');
  for (const member of episode.members) episode.protect(check, member, password);
  return { password, using };
}

function expectValue(episode: Episode, check: Check, value: string): Promise<void> {
  const wanted = secret(episode, 'password', value);
  const has = (member: string) => episode.copy(member, wanted)?.['data'].value === wanted['data'].value;
  return episode.expectEverywhere(check, `the Secret holds "${value}"`, has);
}

export const DEPENDENCY_SCENARIOS: Scenario[] = [
  { name: 'refused', play: (episode) => repoint(episode, 'dependency-outlasts-refusal', refusedOn(episode.a)) },
  { name: 'slow', play: (episode) => repoint(episode, 'dependency-outlasts-old-pods', 'slow') },
  { name: 'churn', play: churn },
  {
    name: 'owned',
    async play(episode) {
      await placeWithSecret(episode, 'owned-dependency-placed');
      const owner = { apiVersion: 'example.com/v1', kind: 'Vault', name: 'password', uid: 'a-vault', controller: true };
      await episode.put(withMetadata(secret(episode, 'password', 'rotated'), { ownerReferences: [owner] }));
      await expectValue(episode, 'owned-dependency-placed', 'rotated');
    },
  },
  {
    name: 'required',
    async play(episode) {
      const { password, using } = await placeWithSecret(episode, 'required-dependency-stays');
      await episode.remove(password);
      await episode.put(using('second'));
      await expectRunning(episode, 'second');
      await episode.linger();
      await episode.put(secret(episode, 'password', 'anew'));
      await expectValue(episode, 'change-arrives', 'anew');
    },
  },
];
