import { describe, expect, test } from '@jest/globals';
import { ANNOTATIONS, HookReport_State, Hooks_Step } from '@skein/common';
import { remove } from '../apply/remove.ts';
import { MARKS } from '../fields/marks.ts';
import { advanceHook } from '../hooks/hook-objects.ts';
import { HookRunner } from '../hooks/runner.ts';
import { Inventory } from '../inventory/inventory.ts';
import { awaitsLeaves, withLeaves } from '../link/leaf-reports.ts';
import { reportOf } from '../link/report.ts';

const [CONFIG, JOB] = ['/ConfigMap/shop/a', 'batch/Job/shop/a'];
const metadata = { namespace: 'shop', name: 'a' };
const DONE = { state: 'Applied', message: '', leaves: { health: 'Healthy' } };
const LACKING = { state: 'Pending', message: 'eu/west: late', leaves: { reason: 'Pending', health: 'Unknown' } };
const SLOW = { state: 'Applied', message: 'eu/west: slow', leaves: { reason: 'Progressing', health: 'Progressing' } };

/** What the agent's steps are given in a region that has this one object. */
function contextWith(live: any, region: object, served: boolean = true): any {
  const resource = { namespaced: true };
  const client = {
    get: async () => live,
    apply: async (_: unknown, object: any) => (live = { ...object, metadata: { ...object.metadata, uid: 'one' } }),
    requestDeletion: async () => (live = undefined),
  };
  const discovery = { find: () => resource, versions: () => (served ? [resource] : []), groupFailed: () => false };
  return {
    client,
    region,
    types: { discovery },
    inventory: new Inventory({ touch: () => {}, isPending: () => false } as any),
    hub: 'top',
    namespace: 'skein-system',
    placement: 'shop/app',
    policy: { sync: { whenAlreadyExists: 'Adopt' } },
    log: { info: () => {} },
  };
}

describe('a report', () => {
  test("does not take the region's edited copy for applied while the leaves are busy with it", () => {
    const drift = [{ path: '/data/colour' }];
    const owner: any = { phase: 'Wanted', result: { state: 'Drifted', message: 'edited', drift } };
    const entry: any = { key: CONFIG, live: { uid: 'one' }, version: '7', record: { uid: 'one' } };
    for (const view of [DONE, SLOW])
      expect(withLeaves({ view: () => view } as any, entry, owner, reportOf(entry, owner))).toMatchObject({
        state: 'Drifted',
        drift,
      });
  });

  test('of a finished Job that the region has cleaned up does not wait for the leaves', () => {
    const owner: any = { phase: 'Wanted', result: { state: 'Applied' } };
    const awaits = (record: object) => awaitsLeaves({ view: () => {} } as any, { key: JOB, record } as any, owner);
    expect([awaits({ uid: 'one' }), awaits({ uid: 'one', finished: '{}' })]).toEqual([true, false]);
  });
});

describe('a hook', () => {
  const looks = async (key: string, type: object, live: object, views: unknown[]) => {
    const context = contextWith({ ...type, ...live }, { view: () => views.shift() });
    const hook: any = { key, json: JSON.stringify({ ...type, metadata }), deletePolicies: [] };
    const seen = [];
    for (let left = views.length; left > 0; left--)
      seen.push(await advanceHook(context, hook, { token: 'now' } as any));
    return seen.map(({ state, uid }) => [state, uid]);
  };

  test('has not succeeded by its status in the region alone, which may leave leaves out', async () => {
    const live = {
      metadata: { ...metadata, uid: 'one', annotations: { [MARKS.run]: 'now' } },
      status: { conditions: [{ type: 'Complete', status: 'True' }] },
    };
    const seen = await looks(JOB, { apiVersion: 'batch/v1', kind: 'Job' }, live, [undefined, LACKING, SLOW, DONE]);
    expect(seen.map(([state]) => state)).toEqual(['Started', 'Started', 'Started', 'Succeeded']);
  });

  test.each([
    [{ [MARKS.releasedBy]: 'top' }, 'one'],
    // Without a UID, no delete policy applies.
    [{}, undefined],
  ])('that overwrites an object with the labels %j waits until the leaves have the new one', async (labels, uid) => {
    const live = { metadata: { ...metadata, uid: 'one', labels } };
    expect(await looks(CONFIG, { apiVersion: 'v1', kind: 'ConfigMap' }, live, [undefined, LACKING, DONE])).toEqual([
      ['Started', uid],
      ['Started', uid],
      ['Succeeded', uid],
    ]);
  });
});

describe('a hook that runs once', () => {
  const type = { apiVersion: 'v1', kind: 'ConfigMap' };
  const hook: any = { key: CONFIG, json: JSON.stringify({ ...type, metadata }), deletePolicies: [], once: true };
  const leaves = (...names: string[]) => names.map((name) => ({ name, ready: name !== 'silent' }));
  const begin = async (names: string[], lastLeaf?: string) => {
    const live = { ...type, metadata: { ...metadata, uid: 'one', labels: { [MARKS.releasedBy]: 'top' } } };
    const context = contextWith(live, { name: 'eu', view: () => LACKING, leavesFor: () => leaves(...names) });
    const look = () => advanceHook(context, hook, { token: 'now' } as any, lastLeaf);
    await look();
    const leafOf = async () => (await context.client.get()).metadata.annotations?.[ANNOTATIONS.onceOn];
    return { region: context.region, look, leafOf };
  };

  test.each([
    [['silent', 'east', 'west'], undefined, 'east'],
    [['east', 'west'], 'west', 'west'],
    [['east', 'silent'], 'silent', undefined],
    [['east'], 'gone', 'east'],
    [[], undefined, undefined],
  ])('among %j, after an earlier one on %s, is written for %s', async (names, lastLeaf, leaf) => {
    expect(await (await begin(names, lastLeaf)).leafOf()).toBe(leaf);
  });

  test('stays with its leaf while that is silent or nothing is known, and fails when that has left', async () => {
    const { region, look, leafOf } = await begin(['west']);
    for (const answer of [undefined, [...leaves('east'), { name: 'west', ready: false }]]) {
      region.leavesFor = () => answer;
      expect([(await look()).state, await leafOf()]).toEqual(['Started', 'west']);
    }
    Object.assign(region, { leavesFor: () => leaves('east'), view: () => DONE });
    expect(await look()).toMatchObject({ state: 'Failed', message: expect.stringContaining('eu/west: it left') });
  });
});

test.each(['Delete', 'Keep'])(
  "under %s, a placement's hooks are forgotten when no leaf has to lose them",
  async (whenRemoved) => {
    const causes = ['eu/west: silent', 'eu/west: silent'];
    const context = contextWith(
      { metadata: { ...metadata, uid: 'one' } },
      { whyRemains: () => causes.shift(), forget: () => {} },
    );
    const progress = {
      run: 'run',
      step: Hooks_Step.AFTER,
      state: HookReport_State.DONE,
      hooks: {},
      left: { [JOB]: { uid: 'one' } },
    };
    const store = { touch: () => {}, flush: async () => {} };
    const runner = new HookRunner({ ...context, store, stored: new Map([['hooks shop/app', progress]]) });
    const messages: unknown[] = [];
    await new Promise<void>((resolve) => {
      runner.reported.listen(({ run, message }) => {
        if (message) messages.push(message);
        if (!run) resolve();
      });
      const policyJson = Buffer.from(JSON.stringify({ sync: { whenRemoved } }));
      runner.receive({ placement: 'shop/app', run: '', digest: 'none', test: false, ancestry: [], policyJson } as any);
    });
    const isKept = (await context.client.get()) !== undefined;
    expect([messages, causes.length, isKept]).toEqual(
      whenRemoved === 'Keep' ? [[], 2, true] : [['eu/west: silent'], 0, false],
    );
  },
);

test.each([
  ['that was recorded', { uid: 'one' }, true],
  ['whose creation a crash kept from being recorded', undefined, true],
  ['whose type the region no longer serves', { uid: 'one' }, false],
])('an object %s is removed only when the leaves are clean', async (_, record, served) => {
  let cause: string | undefined = 'eu/west: silent';
  const live = { metadata: { ...metadata, uid: 'one', labels: { [MARKS.hub]: 'top' } } };
  const context = contextWith(live, { whyRemains: () => cause }, served);
  context.inventory.setOwner(CONFIG, { placement: 'shop/app', phase: 'Removing', json: '' });
  const entry = Object.assign(context.inventory.entries.get(CONFIG), { record, tries: 10 });
  const step = () => remove(context, entry, entry.owners);
  await step();
  await step();
  expect((await step()).result).toEqual({ state: 'Leftover', message: cause });
  cause = undefined;
  await step();
  expect(context.inventory.entries.size).toBe(0);
});
