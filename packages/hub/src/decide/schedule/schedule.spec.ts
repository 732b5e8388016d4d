import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { wantedBindings } from './bind.ts';
import { schedule } from './schedule.ts';

const seeded = { seed: 5, numRuns: 200 };
const placement = (spec: object, metadata = {}): any => ({
  metadata: { namespace: 'shop', name: 'web', ...metadata },
  spec,
});
const candidate = (name: string, { labels = {}, spec = {}, ...more }: any = {}): any => ({
  cluster: { metadata: { name, labels }, spec },
  chosen: false,
  withdrawn: false,
  reachable: true,
  failed: false,
  missingTypes: () => [],
  ...more,
});
const fleets = fc
  .array(fc.record({ zone: fc.constantFrom('x', 'y', 'z'), tainted: fc.boolean(), reachable: fc.boolean() }), {
    maxLength: 15,
  })
  .map((list) =>
    list.map(({ zone, tainted, reachable }, i) =>
      candidate(`c${i}`, {
        labels: { zone },
        reachable,
        spec: { taints: tainted ? [{ key: 't', effect: 'NoExecute' }] : [] },
      }),
    ),
  );
const counts = fc.integer({ min: 1, max: 8 });
const marked = (candidates: any[], chosen: string[]) =>
  candidates.map((each) => ({ ...each, chosen: chosen.includes(each.cluster.metadata.name) }));

test('every cluster is chosen or has a reason, whatever the order', async () => {
  await fc.assert(
    fc.property(fleets, counts, (candidates, count) => {
      const web = placement({ clusters: { count, spreadBy: 'zone' } });
      const { chosen, rejected, shortBy } = schedule(web, candidates);
      const eligible = candidates.filter(({ cluster }) => cluster.spec.taints.length === 0).length;
      expect([chosen.length, shortBy]).toEqual([Math.min(count, eligible), Math.max(0, count - eligible)]);
      expect([...chosen, ...rejected.keys()].sort()).toEqual(
        candidates.map(({ cluster }): string => cluster.metadata.name).sort(),
      );
      expect(schedule(web, candidates.toReversed()).chosen).toEqual(chosen);
    }),
    seeded,
  );
});

test('a choice survives new clusters, outages and a larger count', async () => {
  await fc.assert(
    fc.property(fleets, counts, fc.nat(3), (candidates, count, more) => {
      const { chosen } = schedule(placement({ clusters: { count, spreadBy: 'zone' } }), candidates);
      const later = [
        ...marked(candidates, chosen).map((each) => ({ ...each, reachable: !each.chosen })),
        candidate('new', { labels: { zone: 'w' } }),
      ];
      expect(schedule(placement({ clusters: { count: count + more, spreadBy: 'zone' } }), later).chosen).toEqual(
        expect.arrayContaining(chosen),
      );
    }),
    seeded,
  );
});

test('no domain gets two more than another that still has a cluster to give', async () => {
  await fc.assert(
    fc.property(fc.array(fc.constantFrom('x', 'y', 'z'), { maxLength: 15 }), counts, (zones, count) => {
      const candidates = zones.map((zone, i) => candidate(`${zone}${i}`, { labels: { zone } }));
      const { chosen, rejected } = schedule(placement({ clusters: { count, spreadBy: 'zone' } }), candidates);
      const used = (name: string) => chosen.filter((each) => each[0] === name[0]).length;
      for (const spare of rejected.keys()) expect(Math.max(...chosen.map(used)) - used(spare)).toBeLessThanOrEqual(1);
    }),
    seeded,
  );
});

test('a failed cluster is replaced only by one that answers', () => {
  const web = placement({ clusters: { count: 1 } });
  const failed = candidate('a', { chosen: true, failed: true, reachable: false });
  expect(schedule(web, [failed, candidate('b', { reachable: false })]).chosen).toEqual(['a']);
  expect(schedule(web, [failed, candidate('b')]).chosen).toEqual(['b']);
});

function bind(web: any, candidates: any[], more = {}) {
  return Object.fromEntries(
    wantedBindings({
      placement: web,
      schedule: schedule(web, candidates),
      bound: new Map([['a', { clusterName: 'a', snapshotName: 's' }]]),
      cluster: (name) => candidates.find(({ cluster }) => cluster.metadata.name === name)?.cluster,
      isLive: () => true,
      health: () => 'Progressing',
      isReleased: () => false,
      mayHoldShares: () => false,
      finishedJobs: () => [],
      ...more,
    }),
  );
}

const drained = candidate('a', { chosen: true, spec: { taints: [{ key: 'drain', effect: 'NoExecute' }] } });
const both = new Map(['a', 'b'].map((clusterName) => [clusterName, { clusterName, snapshotName: 's' }]));
const one = { clusters: { count: 1 } };

test.each([
  [
    'stays until its replacement is available',
    one,
    [drained, candidate('b')],
    {},
    { replacedBy: ['b'], removal: undefined },
  ],
  ['goes once it is', one, [drained, candidate('b')], { health: () => 'Available' }, { removal: 'Delete' }],
  [
    'stays while it is the only one that works, though the other was chosen before',
    {},
    [drained, candidate('b', { chosen: true })],
    { bound: both, health: (name) => (name === 'a' ? 'Available' : 'Unreachable') },
    { replacedBy: [], removal: undefined },
  ],
  [
    'stays while a new leader cannot tell',
    {},
    [drained, candidate('b', { chosen: true })],
    { bound: both, health: () => 'Unheard' },
    { removal: undefined },
  ],
  [
    'goes when it works no better than the rest',
    {},
    [drained, candidate('b', { chosen: true })],
    { bound: both },
    { removal: 'Delete' },
  ],
  ['stays when there is nowhere to go', one, [drained], {}, { replacedBy: [], removal: undefined }],
  [
    'goes under the final policy when its owner narrows the placement',
    { clusters: { names: ['z'] }, sync: { whenRemoved: 'Keep' } },
    [drained],
    {},
    { removal: 'Keep' },
  ],
])('the old copy %s', (_, spec, candidates, more, expected) => {
  expect(bind(placement(spec), candidates, more).a).toMatchObject(expected);
});

test('a cluster that is deleted, or no longer admits the namespace, is sent no removal', () => {
  expect(bind(placement({}), [])).toEqual({});
  expect(bind(placement({}), [candidate('a', { chosen: true, spec: { allowedNamespaces: ['other'] } })])).toEqual({});
});
