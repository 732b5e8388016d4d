import { expect, test } from '@jest/globals';
import { Digester } from '../model/digester.ts';
import { toManifest } from '../model/manifest.ts';
import { groupIntoShards } from '../model/shard.ts';
import { renderWork } from '../model/works.ts';
import { Outbox } from './outbox.ts';

const digester = new Digester(Buffer.alloc(32));
const base = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`map-${index}`, 'a']));

/** The messages that take an agent to ConfigMaps with these values. */
function send(outbox: Outbox, values: Record<string, string>, filled?: string): any[] {
  const manifests = Object.entries(values).map(([name, value]) => ({
    ...toManifest({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { value } }, digester),
    filled: name === 'map-7' ? filled : undefined,
  }));
  const shards = groupIntoShards('/app', new Map(manifests.map((each) => [each.key, each])), digester);
  const works = new Map(shards.map((shard) => [shard.bucket, renderWork(shard, new Map(), digester)]));
  const workDigests = [...works.values()].map(({ digest }) => digest);
  const assignment = { digest: digester.digest(workDigests.join()), workDigests };
  return [...outbox.messages('/app', assignment, works, () => undefined)].map(({ body }) => body?.value);
}

function inStep(takesDeltas: boolean) {
  const outbox = new Outbox([], takesDeltas);
  return { outbox, first: send(outbox, base).at(-1) };
}

test('one edit is one manifest and one replaced work, for an agent that takes deltas', () => {
  const { outbox, first } = inStep(true);
  const [work, assignment, ...more] = send(outbox, { ...base, 'map-7': 'b' });
  expect(more).toEqual([]);
  expect(work.manifests.map(({ key }: any) => key)).toEqual(['/ConfigMap//map-7']);
  expect(first.workDigests).toContain(work.baseDigest);
  expect(assignment).toMatchObject({
    baseDigest: first.digest,
    workDigests: [work.digest],
    droppedWorkDigests: [work.baseDigest],
  });
});

test('a change of what was filled in is a difference too', () => {
  const [work] = send(inStep(true).outbox, base, '{}');
  expect(work.manifests).toMatchObject([{ key: '/ConfigMap//map-7', filledJson: '{}', json: { length: 0 } }]);
});

test('a work that loses an object is listed whole', () => {
  const { 'map-7': _, ...fewer } = base;
  const [work] = send(inStep(true).outbox, fewer);
  expect([work.baseDigest, work.manifests.length > 1]).toEqual(['', true]);
});

test.each([
  ['what an agent without the capability holds', () => inStep(false).outbox],
  [
    'what was answered with INCOMPLETE',
    () => {
      const { outbox } = inStep(true);
      outbox.distrust('/app');
      return outbox;
    },
  ],
  ['what an agent held when it connected', () => new Outbox([{ ...inStep(true).first, placement: '/app' }], true)],
])('nothing builds on %s', (_, outbox) => {
  const messages = send(outbox(), { ...base, 'map-7': 'b' });
  expect(messages.filter(({ baseDigest }) => baseDigest)).toEqual([]);
  expect(messages.at(-1).workDigests).toHaveLength(inStep(false).first.workDigests.length);
});
