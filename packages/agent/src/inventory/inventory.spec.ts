import { create } from '@bufbuild/protobuf';
import { describe, expect, test } from '@jest/globals';
import { objectKey, Receipt_Outcome as Outcome, RemovalSchema } from '@skein/common';
import { silentLog } from '@skein/kube';
import * as fc from 'fast-check';
import { configMap, offer } from './assignments.fixture.ts';
import { decodePage, encodePage, NewerFormatError, type Item } from '../store/page.ts';
import { Assignments } from './assignments.ts';
import { Inventory } from './inventory.ts';
import { restoreItems, storedItem } from './stored.ts';

const seed = 11;
const [x, y] = [configMap('x'), configMap('y')];

function agent(items: Item[] = []) {
  const touched = new Set<string>();
  const inventory = new Inventory({ touch: (key) => touched.add(key), isPending: () => false, flush: async () => {} });
  restoreItems(inventory, items);
  const assignments = new Assignments(inventory, silentLog);
  const owners = () =>
    [...inventory.entries.values()].flatMap(({ key, owners }) => owners.map((owner) => ({ key, ...owner })));
  return {
    inventory,
    assignments,
    touched,
    owners,
    assign: (...args: Parameters<typeof offer>) => assignments.assign(...offer(...args)),
    phases: () => Object.fromEntries(owners().map(({ key, phase }) => [key.split('/')[3], phase])),
    stored: (): Item[] =>
      JSON.parse(
        JSON.stringify([...touched].map((key) => [key, storedItem(inventory, key)]).filter(([, value]) => value)),
      ),
  };
}

function assignedBoth() {
  const held = agent();
  held.assign([x, y], { number: 5 });
  return held;
}

describe('an assignment', () => {
  test('leaves over what it does not list, and only a removal for that assignment removes it', () => {
    const { assign, assignments, phases } = assignedBoth();
    expect(assign([x], { number: 6 })).toEqual({ outcome: Outcome.ACCEPTED, leftovers: [objectKey(y)] });
    const remove = (assignmentDigest?: string) =>
      assignments.remove(
        create(RemovalSchema, { placement: 'shop/app', assignmentDigest, keys: [x, y].map(objectKey) }),
      );
    remove('another');
    expect(phases()).toEqual({ x: 'Wanted', y: 'Leftover' });
    remove(assignments.held()[0]?.digest);
    expect(phases()).toEqual({ x: 'Wanted', y: 'Removing' });
  });

  test.each([
    [undefined, 'Keep', 'Keep'],
    ['Keep', '', 'Keep'],
    ['Keep', 'Delete', 'Keep'],
    ['Delete', '', undefined],
    ['Delete', 'Delete', 'Delete'],
    [undefined, 'Delete', undefined],
  ])('annotated %s, and since then "%s" on the hub, is removed as %s', (held, whenRemoved, annotated) => {
    const object = { ...y, metadata: { ...y.metadata, annotations: held && { 'skein.dev/when-removed': held } } };
    const removed = (sameVersion: boolean) => {
      const { assign, assignments, owners } = agent();
      assign([object]);
      const [{ key, sourceDigest }] = owners();
      assign([], { number: 2 });
      const policies = [{ key, whenRemoved, sourceDigest: sameVersion ? sourceDigest : 'later' }];
      const assignmentDigest = assignments.held()[0]?.digest;
      assignments.remove(create(RemovalSchema, { placement: 'shop/app', assignmentDigest, keys: [key], policies }));
      return owners().map((owner) => [owner.phase, owner.annotated]);
    };
    expect(removed(false)).toEqual([['Removing', annotated]]);
    // Then an override has made the difference.
    expect(removed(true)).toEqual([['Removing', held]]);
  });

  test('that withdraws is not named in Hello, so that the hub repeats it and hears of its end', () => {
    const { assign, assignments } = assignedBoth();
    assign([], { number: 5, withdrawn: true });
    expect(assignments.held()).toEqual([]);
  });

  test.each([
    ['Delete', 'Leftover'],
    ['Keep', 'Orphan'],
  ] as const)(
    'of an earlier revision, during a withdrawal under %s, makes what it lacks a %s',
    (whenRemoved, phase) => {
      const { assign, phases } = assignedBoth();
      assign([], { number: 5, withdrawn: true, sync: { whenRemoved } });
      assign([x], { number: 4 });
      expect(phases()).toEqual({ x: 'Wanted', y: phase });
    },
  );

  test('changes nothing when content is missing', () => {
    const { assignments, owners } = assignedBoth();
    const before = owners();
    const [assignment, staged] = offer([configMap('x', 'b')], { number: 6 });
    const bare = new Map([...staged].map(([work, manifests]) => [work, manifests.map((m) => ({ ...m, json: '' }))]));
    expect([new Map(), bare].map((content) => assignments.assign(assignment, content).outcome)).toEqual([
      Outcome.INCOMPLETE,
      Outcome.INCOMPLETE,
    ]);
    expect(owners()).toEqual(before);
  });

  test.each([
    ['an earlier revision', [x], { number: 4 }, Outcome.AHEAD, 'Wanted'],
    ['another timeline', [x], { timeline: 'two', number: 9 }, Outcome.AHEAD, 'Wanted'],
    ['the same content on another timeline', [x, y], { timeline: 'two' }, Outcome.ACCEPTED, 'Wanted'],
    ['a rewind', [x], { timeline: 'two', rewindFrom: 'one.5' }, Outcome.ACCEPTED, 'Orphan'],
    ['a rewind from elsewhere', [x], { timeline: 'two', rewindFrom: 'one.4' }, Outcome.AHEAD, 'Wanted'],
    ['a withdrawal by a restored hub', [], { timeline: 'two', withdrawn: true }, Outcome.RELEASED, 'Orphan'],
    ["the user's deletion", [], { timeline: 'two', withdrawn: true, final: true }, Outcome.ACCEPTED, 'Leftover'],
  ])('with %s', (_, objects, options, outcome, phase) => {
    const { assign, phases } = assignedBoth();
    expect([assign(objects, options).outcome, phases()['y']]).toEqual([outcome, phase]);
  });

  test('stores only the changed object, its work and the assignment', () => {
    const { assign, touched } = agent();
    const many = Array.from({ length: 200 }, (_, i) => configMap(`c${i}`));
    assign(many);
    touched.clear();
    assign(many.with(0, configMap('c0', 'b')), { number: 2 });
    expect([...touched].map((key) => key.split(' ')[0]).sort()).toEqual(['holding', 'object', 'work', 'work']);
  });
});

test('a placement that the roster lacks is orphaned, and pruned only by the digest of that very set', () => {
  const { assignments, phases } = assignedBoth();
  assignments.setRoster([]);
  assignments.prune('another');
  expect(assignments.orphans.value).toMatchObject({ total: 2 });
  expect(phases()).toEqual({ x: 'Wanted', y: 'Wanted' });
  assignments.prune(assignments.orphans.value?.digest ?? '');
  expect(phases()).toEqual({ x: 'Removing', y: 'Removing' });
  expect(assignments.held()).toEqual([]);
});

describe('what the hub filled in', () => {
  function sendFilled({ assignments }: ReturnType<typeof agent>, object: typeof x, filledJson: string) {
    const [assignment, staged] = offer([object]);
    const manifests = [...staged.values()].flat().map((manifest) => ({ ...manifest, filledJson }));
    const work = `${assignment.digest} ${filledJson}`;
    assignments.assign({ ...assignment, digest: work, workDigests: [work] }, new Map([[work, manifests]]));
  }

  test('changes without replacing the owner, is stored, and lasts as long as the content', () => {
    const held = agent();
    sendFilled(held, x, '{}');
    const owner = held.inventory.ownerOf(objectKey(x), 'shop/app');
    sendFilled(held, x, '{"standard":["/data"]}');
    sendFilled(held, x, '');
    expect(held.inventory.ownerOf(objectKey(x), 'shop/app')).toBe(owner);
    expect(agent(held.stored()).owners()).toMatchObject([{ filled: '{"standard":["/data"]}' }]);
    sendFilled(held, configMap('x', 'b'), '');
    expect(held.owners()[0]?.filled).toBeUndefined();
  });

  test('is asked for again by an agent whose state is from before it, which goes on holding its objects', () => {
    const items = assignedBoth().stored();
    const upgraded = agent(JSON.parse(JSON.stringify(items).replace(',"knowsFilled":true', '')));
    expect(upgraded.phases()).toEqual({ x: 'Wanted', y: 'Wanted' });
    expect([agent(items).assignments.held().length, upgraded.assignments.held().length]).toEqual([1, 0]);
    const [assignment, staged] = offer([x, y], { number: 5 });
    for (const manifest of [...staged.values()].flat()) manifest.filledJson = '{}';
    upgraded.assignments.assign(assignment, staged);
    expect(upgraded.owners()).toMatchObject([{ filled: '{}' }, { filled: '{}' }]);
    expect(upgraded.assignments.held()).toHaveLength(1);
  });
});

describe('stored state', () => {
  const objects = fc
    .dictionary(fc.stringMatching(/^[a-h]$/), fc.constantFrom('1', '2'))
    .map((values) => Object.entries(values).map(([name, value]) => configMap(name, value)));

  test('any mix of older and newer items is held truthfully, removes nothing, and converges', async () => {
    const property = fc.property(objects, objects, objects, fc.func(fc.boolean()), (first, second, third, isNewer) => {
      const before = agent();
      before.assign(first);
      const older = before.stored();
      before.assign(second, { number: 2 });
      const after = agent([
        ...older.filter(([key]) => !isNewer(key)),
        ...before.stored().filter(([key]) => isNewer(key)),
      ]);
      const wanted = () =>
        after
          .owners()
          .filter(({ phase }) => phase === 'Wanted')
          .map(({ json }) => json)
          .sort();
      const texts = (list: object[]) => list.map((object) => JSON.stringify(object)).sort();

      for (const { digest } of after.assignments.held()) {
        expect(wanted()).toEqual(texts(digest === offer(first)[0].digest ? first : second));
      }
      expect(after.assign(third, { number: 3 }).outcome).toBe(Outcome.ACCEPTED);
      expect(wanted()).toEqual(texts(third));
      expect(after.owners().filter(({ phase, unconfirmed }) => phase === 'Removing' || unconfirmed)).toEqual([]);
    });
    await fc.assert(property, { seed, numRuns: 300 });
  });

  test('any damaged item is survived, and the next assignment is taken', async () => {
    const items = assignedBoth().stored();
    const property = fc.property(fc.nat(items.length - 1), fc.nat(8), fc.jsonValue(), (at, field, junk) => {
      const [key, value] = items[at] as [string, object];
      const name = Object.keys(value)[field];
      const after = agent(
        items.with(at, [key, name === undefined ? junk : Object.assign(structuredClone(value), { [name]: junk })]),
      );
      expect(after.assign([x, y], { number: 6 }).outcome).toBe(Outcome.ACCEPTED);
      expect(after.phases()).toEqual({ x: 'Wanted', y: 'Wanted' });
    });
    await fc.assert(property, { seed, numRuns: 500 });
  });

  test('a page with a changed byte reads as damaged, or as it was', async () => {
    const items = assignedBoth().stored();
    const [page = Buffer.alloc(0)] = await encodePage(items);
    expect(decodePage('p', [page])).toEqual(items);
    const property = fc.property(fc.nat(page.length - 1), fc.nat(255), (at, byte) => {
      expect([undefined, items]).toContainEqual(decodePage('p', [Buffer.from(Uint8Array.from(page).with(at, byte))]));
    });
    await fc.assert(property, { seed });
  });

  test('a page of a newer release is refused', async () => {
    const { gzipSync } = await import('node:zlib');
    expect(() => decodePage('p', [gzipSync('{"format":3}')])).toThrow(NewerFormatError);
  });
});

describe('a delta', () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
  const offerOf = (values: string[], number: number) =>
    offer(
      names.map((name, at) => configMap(name, values[at])),
      { number },
    );

  /** The second offer, as its differences from the first. */
  function deltaOf([base, held]: ReturnType<typeof offer>, [assignment, staged]: ReturnType<typeof offer>) {
    const added = [...staged].filter(([digest]) => !held.has(digest));
    const works = added.map(([digest, manifests]) => {
      const [[baseWork, before]] = [...held].filter(([, [{ key }]]) => key === manifests[0].key);
      const changed = manifests.filter((manifest, at) => manifest.digest !== before[at].digest);
      return [digest, { base: baseWork, changed }] as const;
    });
    const fields = {
      baseDigest: base.digest,
      workDigests: added.map(([digest]) => digest),
      droppedWorkDigests: base.workDigests.filter((digest) => !staged.has(digest)),
    };
    return [{ ...assignment, ...fields }, new Map(works)] as const;
  }

  test('leaves the agent as the whole assignment would', async () => {
    const values = fc.array(fc.constantFrom('1', '2'), { minLength: names.length, maxLength: names.length });
    const check = (revisions: string[][]) => {
      const [whole, partial, offers] = [agent(), agent(), revisions.map((each, at) => offerOf(each, at + 1))];
      const state = ({ inventory, owners }: typeof whole) => [owners(), inventory.assignments.get('shop/app')];
      for (const [at, next] of offers.entries()) {
        const answer = partial.assignments.assign(...(at === 0 ? next : deltaOf(offers[at - 1], next)));
        expect(answer).toEqual(whole.assignments.assign(...next));
        expect(state(partial)).toEqual(state(whole));
      }
    };
    await fc.assert(fc.property(fc.array(values, { minLength: 2, maxLength: 5 }), check), { seed });
  });

  test('changes nothing unless the agent holds what it builds on', () => {
    const [first, second, third] = [['1'], ['2'], ['3']].map((values, at) => offerOf(values, at + 1));
    const { assignments, owners } = agent();
    assignments.assign(...first);
    const before = owners();
    const [assignment, works] = deltaOf(second, third);
    expect(assignments.assign(assignment, works).outcome).toBe(Outcome.INCOMPLETE);
    expect(assignments.assign(third[0], works).outcome).toBe(Outcome.INCOMPLETE);
    expect(owners()).toEqual(before);
  });
});
