// Hooks around a Deployment, for plain manifests and for a Helm release. Each run has its tag in its image.
import { gzipSync } from 'node:zlib';
import { ANNOTATIONS, HELM } from '@skein/common';
import { job } from '../../support/fixtures.ts';
import type { AnyObject } from '../../support/objects.ts';
import type { Episode, Scenario } from '../episode.ts';
import { HUB } from '../witness.ts';
import { expectRunning, tagOf, web, withMetadata } from './objects.ts';

const TAGS = ['first', 'second'];

/** A short TTL, so that a Job which has finished is no proof that it ran. */
function hook({ namespace }: Episode, name: string, tag: string, annotations: object = {}): AnyObject {
  const spec = { ttlSecondsAfterFinished: 0 };
  return withMetadata(job(namespace, name, { image: `example.com/hook:${tag}`, spec }), { annotations });
}

function runs(episode: Episode, member: string, name: string, tag: string): number {
  return episode.around.witness.finished(member, hook(episode, name, tag)).filter((each) => tagOf(each) === tag).length;
}

/** Forbids every order but `before`, the Deployment and `after`, and any second run. */
function guard(episode: Episode, tag: string): void {
  const { members } = episode;
  const has = (member: string, object: AnyObject) => tagOf(episode.copy(member, object)) === tag;
  const rolledOut = new Set<string>();
  const isEarly = (member: string) => {
    if (tagOf(episode.around.witness.finished(member, web(episode, tag)).at(-1)) === tag) rolledOut.add(member);
    if (has(member, web(episode, tag)) && runs(episode, member, 'before', tag) === 0) return true;
    return has(member, hook(episode, 'after', tag)) && !rolledOut.has(member);
  };
  const isRepeated = (member: string) => ['before', 'after'].some((name) => runs(episode, member, name, tag) > 1);
  episode.forbid('hooks-in-order', `a step of ${tag} came early`, () => members.filter(isEarly).join());
  episode.forbid('hook-runs-once', `a hook of ${tag} ran twice`, () => members.find(isRepeated));
}

async function expectDone(episode: Episode, tag: string): Promise<void> {
  await expectRunning(episode, tag);
  await episode.expectEverywhere('hook-runs-once', `the last hook of ${tag} has run`, (member) =>
    runs(episode, member, 'after', tag),
  );
  await episode.expectReady();
}

async function plain(episode: Episode): Promise<void> {
  const events = { before: 'Before', shared: 'Before', after: 'After' };
  const hooks = [{ resources: [{ name: 'shared' }], run: 'Once' }];
  for (const tag of TAGS) {
    const shared = () => episode.members.reduce((all, member) => all + runs(episode, member, 'shared', tag), 0);
    const isSent = () => episode.members.some((member) => tagOf(episode.copy(member, web(episode, tag))) === tag);
    guard(episode, tag);
    episode.forbid(
      'hook-runs-once',
      `the shared hook of ${tag} did not run once`,
      () => shared() > 1 || (isSent() && shared() === 0),
    );
    // Faults can spread these writes over any time, and the pause keeps them one change.
    await episode.place({ hooks, paused: true, clusters: tag === TAGS[0] ? { names: ['none'] } : {} });
    await episode.expect('change-arrives', 'the hub has seen the pause', () => episode.status);
    const revision = episode.status?.revision ?? 0;
    for (const [name, event] of Object.entries(events)) {
      await episode.remove(hook(episode, name, tag));
      await episode.put(hook(episode, name, tag, { [ANNOTATIONS.hook]: event }));
    }
    await episode.put(web(episode, tag));
    await episode.expect('change-arrives', 'there is a new revision', () => (episode.status?.revision ?? 0) > revision);
    await episode.linger();
    await episode.place({ hooks });
    await expectDone(episode, tag);
  }
}

/** Makes the writes of `helm install --wait` or `helm upgrade --wait`. Helm itself would give up at the first fault. */
async function deploy(episode: Episode, version: number, tag: string): Promise<void> {
  const { namespace } = episode;
  const operation = version === 1 ? 'install' : 'upgrade';
  const at = (day: number) => `2020-01-0${day}T00:00:00Z`;
  const hooks = Object.entries({ before: 'pre', after: 'post' }).map(([name, when]) => ({
    name,
    events: [`${when}-install`, `${when}-upgrade`],
    manifest: JSON.stringify(hook(episode, name, tag, { [HELM.hook]: `${when}-install,${when}-upgrade` })),
    last_run: {},
  }));
  const store = (status: string) => {
    const info = { status, first_deployed: at(1), last_deployed: at(version) };
    const record = { name: 'shop', namespace, version, info, hooks, manifest: JSON.stringify(web(episode, tag)) };
    const labels = { name: 'shop', owner: 'helm', status, version: String(version) };
    return episode.put({
      apiVersion: 'v1',
      kind: 'Secret',
      type: 'helm.sh/release.v1',
      metadata: { namespace, name: `sh.helm.release.v1.shop.v${version}`, labels },
      data: { release: btoa(gzipSync(JSON.stringify(record)).toString('base64')) },
    });
  };
  const run = async (each: (typeof hooks)[number]) => {
    const copy = JSON.parse(each.manifest) as AnyObject;
    const isComplete = () =>
      tagOf(episode.copy(HUB, copy)) === tag && episode.copy(HUB, copy)?.['status']?.completionTime;
    const isUnproven = () => isComplete() && !episode.members.some((member) => runs(episode, member, each.name, tag));
    episode.forbid('hook-status-true', `${each.name} of ${tag} reads as complete, and has run nowhere`, isUnproven);
    await episode.remove(copy);
    each.last_run = { started_at: at(version), phase: 'Running' };
    await store(`pending-${operation}`);
    await episode.put(copy);
    await episode.expect('change-arrives', `${each.name} of ${tag} reads as complete`, isComplete);
    each.last_run = { ...each.last_run, phase: 'Succeeded' };
  };
  await store(`pending-${operation}`);
  for (const each of hooks.slice(0, 1)) await run(each);
  await episode.put(
    withMetadata(web(episode, tag), {
      annotations: { [HELM.releaseName]: 'shop', [HELM.releaseNamespace]: namespace },
    }),
  );
  await expectRunning(episode, tag);
  for (const each of hooks.slice(1)) await run(each);
  await store('deployed');
}

async function release(episode: Episode): Promise<void> {
  await episode.place({ resources: [{ helmRelease: { name: 'shop' } }] });
  for (const [index, tag] of TAGS.entries()) {
    guard(episode, tag);
    await deploy(episode, index + 1, tag);
    await expectDone(episode, tag);
    await episode.expect(
      'release-is-one-revision',
      `${tag} is revision ${index + 1}`,
      () => episode.status?.revision === index + 1,
    );
  }
}

export const HOOK_SCENARIOS: Scenario[] = [
  { name: 'hooks', play: plain },
  { name: 'release', play: release },
];
