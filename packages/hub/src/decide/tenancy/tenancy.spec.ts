import { describe, expect, test } from '@jest/globals';
import { objectKey, type MemberCluster, type Placement } from '@skein/common';
import { Interpreters } from '@skein/interpreter';
import { CONFIG_MAPS, DEPLOYMENTS, Discovery, NAMESPACES, parseJson, type KubeObject } from '@skein/kube';
import * as fc from 'fast-check';
import { Digester } from '../../model/digester.ts';
import { isTooDeep, toManifest } from '../../model/manifest.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Plan } from '../../model/plan.ts';
import { findRendered } from '../../model/works.ts';
import type { PlanInputs } from '../plan/inputs.ts';
import { plan } from '../plan/plan.ts';
import { couldHold } from '../select/could-hold.ts';
import { DependencyMemo } from '../select/dependency-reader.ts';
import { fairLimits } from '../snapshot/retention.ts';
import type { TenantInputs } from './rules.ts';

const digester = new Digester(Buffer.from('key'));
const kinds = new Interpreters();
const served = { verbs: ['get', 'list', 'watch', 'create'], subresources: [], singular: '', shortNames: [] };
const limitType = (kind: string) => ({ apiVersion: 'v1', kind, plural: `${kind.toLowerCase()}s`, namespaced: true });
const discovery = new Discovery(
  [CONFIG_MAPS, DEPLOYMENTS, NAMESPACES, limitType('ResourceQuota'), limitType('LimitRange')].map((type) => ({
    ...type,
    ...served,
  })),
  [],
);

function object(kind: string, path: string, rest: object = {}, labels?: object): KubeObject {
  const [name, namespace] = path.split('/').toReversed();
  return {
    apiVersion: kind === 'Deployment' ? 'apps/v1' : 'v1',
    kind,
    metadata: { namespace, name, labels },
    ...rest,
  } as KubeObject;
}
const sized = (name: string, kiB: number) =>
  object('ConfigMap', `shop/${name}`, { data: { a: 'x'.repeat(kiB * 1024 - 200) } });
const using = (name: string) => ({
  spec: { template: { spec: { containers: [{ name: 'app', envFrom: [{ configMapRef: { name } }] }] } } },
});
const placed = (namespace: string | undefined, spec: object) =>
  ({ metadata: { namespace, name: 'app', uid: 'u', generation: 1 }, spec }) as Placement;

function sourceOf(objects: KubeObject[], unseen = ''): ObjectSource {
  const list = ({ kind }: { kind: string }, namespace?: string) =>
    objects.filter(
      (each) => each.kind === kind && kind !== unseen && (!namespace || each.metadata.namespace === namespace),
    );
  return {
    discovery,
    state: ({ kind }) => (kind === unseen ? 'Unknown' : 'Known'),
    list,
    get: (type, namespace, name) => list(type, namespace).find(({ metadata }) => metadata.name === name),
    find: (key) => objects.find((each) => each.kind !== unseen && objectKey(each) === key),
    knownAbsent: (key) => !objects.some((each) => objectKey(each) === key),
    manifest: (each) => (isTooDeep(each) ? undefined : toManifest(each, digester)),
  };
}

/** Plans one placement again and again on two clusters, and stores each revision. */
function planner(placement: Placement, tenancy: TenantInputs = {}) {
  const stored: any = { snapshots: [], highestRevision: 0, works: [] };
  for (const table of ['bindings', 'runs', 'shares', 'references']) stored[table] = new Map();
  let memory: Pick<PlanInputs, 'last' | 'draft'> = {};
  const attempt = (objects: KubeObject[], more: Partial<PlanInputs> = {}) =>
    plan({
      placement,
      nowMs: 0,
      nonce: '0'.repeat(12),
      objects: sourceOf(objects),
      clusters: new Map(['east', 'west'].map((name) => [name, { metadata: { name }, spec: {} } as MemberCluster])),
      stored,
      hasRollout: () => false,
      members: { get: () => undefined, failingSinceMs: () => undefined },
      tenancy,
      ...memory,
      changes: { all: true, edited: new Set(), reinterpreted: new Set() },
      shards: new Map(),
      answers: new Map(),
      caughtUp: true,
      kinds,
      digester,
      memo: new DependencyMemo(),
      ...more,
    });
  const step = (objects: KubeObject[], more?: Partial<PlanInputs>): Plan => {
    const { plan: made, draft } = attempt(objects, more);
    memory = { last: made, draft };
    if (made?.revised) stored.snapshots = [made.latest, ...stored.snapshots];
    return made!;
  };
  return Object.assign(step, { attempt });
}

function onEast({ targets }: Plan, each: KubeObject): any {
  const rendered = findRendered(targets.get('east')!.works, objectKey(each));
  return rendered && parseJson(rendered.json);
}
const policyOf = ({ targets }: Plan) =>
  JSON.parse(Buffer.from(targets.get('east')!.assignment!.policyJson!).toString());
const reasons = ({ refusals = [] }: Plan) => refusals.map(({ reason }) => reason);

describe.each(['ResourceQuota', 'LimitRange'])('a %s', (kind) => {
  const limit = object(kind, 'shop/team', { spec: { most: 1 } });
  const raise = { patch: { spec: { most: 9 } } };

  test.each([raise, { jsonPatch: [{ op: 'remove', path: '/spec' }] }, { omit: true }, { patch: { $patch: 'delete' } }])(
    "arrives as it is under a Placement's override %j, which is reported if it selects it",
    (change) => {
      for (const [resources, reported] of [
        [undefined, []],
        [[{ kind }], ['OverrideFailed']],
      ]) {
        const made = planner(placed('shop', { overrides: [{ resources, ...change }] }), { precedence: true })([limit]);
        expect([onEast(made, limit)?.spec, reasons(made)]).toEqual([{ most: 1 }, reported]);
      }
    },
  );

  test.each([
    ['a ClusterPlacement', undefined, true],
    ['a Placement, while the rule is off', 'shop', false],
  ])('is overridden by %s', (_, namespace, precedence) => {
    const made = planner(placed(namespace, { resources: [{ kind }], overrides: [raise] }), { precedence })([limit]);
    expect([onEast(made, limit).spec, reasons(made)]).toEqual([{ most: 9 }, []]);
  });
});

test.each([true, false])("a Placement's override may set a hold only without precedence: %s", (precedence) => {
  const overrides = [{ patch: { metadata: { annotations: { 'skein.dev/hold': 'true' } } } }];
  const settings = object('ConfigMap', 'shop/settings');
  const made = planner(placed('shop', { overrides }), { precedence })([settings]);
  expect(made.targets.get('east')?.faults.map(({ reason }) => reason)).toEqual(precedence ? ['OverrideFailed'] : []);
});

describe('the policy that an agent is sent', () => {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  const podSecurityOf = (name: string) => ({ shop: labels, plain: {}, unused: labels })[name];
  const objects = ['shop', 'plain', 'unseen'].map((namespace) => object('ConfigMap', `${namespace}/a`));
  const everywhere = placed(undefined, { resources: [{ kind: 'ConfigMap' }] });

  test('has the labels of the namespaces that it is sent objects of, and none for one that the hub has not seen', () => {
    const policy = policyOf(planner(everywhere, { precedence: true, podSecurityOf })(objects));
    expect([policy.precedes, policy.podSecurity]).toEqual([true, { shop: labels, plain: {} }]);
    expect(policyOf(planner(placed('shop', {}), { precedence: true })(objects))).not.toHaveProperty('precedes');
  });

  test('waits for a read of a namespace that the hub has not seen, and of its own after an edit', () => {
    const toRead = (placement: Placement) =>
      planner(placement, { podSecurityOf }).attempt(objects, { caughtUp: false }).needs?.caches?.namespaces;
    expect([toRead(everywhere), toRead(placed('shop', {}))]).toEqual([['unseen'], ['shop']]);
  });

  test('is as it always was while the rules are off', () => {
    expect(Object.keys(policyOf(planner(everywhere)(objects)))).toEqual(['statusPaths', 'sync']);
  });
});

describe("a namespace's limits", () => {
  const limit = { objectKiB: 100, overrideKiB: 200 };

  test('refuse exactly the revisions that grow past them, and keep the last one', async () => {
    const steps = fc.array(fc.record({ kiB: fc.integer({ min: 1, max: 150 }), others: fc.nat(120) }), { maxLength: 6 });
    const property = fc.property(steps, (edits) => {
      let [objectKiB, had] = [0, 0];
      const step = planner(placed('shop', {}), { limits: { limit, others: () => [{ objectKiB, overrideKiB: 0 }] } });
      for (const { kiB, others } of edits) {
        objectKiB = others;
        const made = step([sized('a', kiB)]);
        const refused = kiB > had && kiB + others > 100;
        if (!refused) had = kiB;
        expect([reasons(made), made.settling]).toEqual([refused ? ['LimitExceeded'] : [], refused]);
        expect(onEast(made, sized('a', 1))?.data).toEqual(had ? sized('a', had)['data'] : undefined);
      }
    });
    await fc.assert(property, { seed: 15, numRuns: 40 });
  });

  const label = { patch: { metadata: { labels: { a: 'b' } } } };
  test.each([
    [4, {}, false],
    [5, {}, true],
    [8, { clusters: { names: ['east'] } }, false],
    [10, { clusters: { names: ['east'] } }, true],
    [10, { clusters: { names: ['absent'] } }, true],
    [100, { resources: [{ kind: 'Deployment' }] }, false],
  ])('count %d overrides with %j on 45 KiB, and refuse them: %s', (length, scope, refused) => {
    const overrides = Array.from({ length }, () => ({ ...scope, ...label }));
    const made = planner(placed('shop', { overrides }), { limits: { limit, others: () => [] } })([sized('a', 45)]);
    expect([reasons(made), made.revised]).toEqual([refused ? ['LimitExceeded'] : [], !refused]);
  });

  const copy = (from: string, path: string) => ({ op: 'copy', from, path });
  const times = (length: number, steps: (i: number) => object[]) => Array.from({ length }, (_, i) => steps(i));
  test.each([
    ['of one field', times(12, (i) => [copy('/data/a', `/data/b${i}`)]), false],
    ['of copies', times(12, (i) => [copy('/data', `/data/b${i}`)]), true],
    [
      'of copies that were moved',
      times(12, (i) => [copy('/data', '/b'), { op: 'move', from: '/b', path: `/data/b${i}` }]),
      true,
    ],
  ])('count the copies %s by what they can come to, in one override or in many', (_, steps, refused) => {
    for (const overrides of [[{ jsonPatch: steps.flat() }], steps.map((jsonPatch) => ({ jsonPatch }))]) {
      const made = planner(placed('shop', { overrides }), { limits: { limit, others: () => [] } })([sized('a', 1)]);
      expect(reasons(made)).toEqual(refused ? ['LimitExceeded'] : []);
    }
  });

  test('refuse overrides without applying one', () => {
    const overrides = [{ patch: using('theirs') }, ...Array.from({ length: 9 }, () => label)];
    const objects = [
      object('Deployment', 'shop/web', { ...using('ours'), notes: 'x'.repeat(30_000) }),
      sized('theirs', 1),
    ];
    const selected = (overrideKiB: number) => {
      const limits = { limit: { ...limit, overrideKiB }, others: () => [] };
      const made = planner(placed('shop', { resources: [{ kind: 'Deployment' }], overrides }), { limits })(objects);
      return [made.selection.manifests.size, made.revised];
    };
    expect([selected(1000), selected(200)]).toEqual([
      [2, true],
      [1, false],
    ]);
  });

  test('give a tenant with many Placements no more history than one with few', () => {
    const histories = new Map([
      ['a/1', 50],
      ['a/2', 50],
      ['a/3', 10],
      ['b/1', 90],
      ['/c', 20],
    ]);
    expect(Object.fromEntries(fairLimits(histories, 120))).toEqual({
      'a/1': 20,
      'a/2': 20,
      'a/3': 20,
      'b/1': 50,
      '/c': 50,
    });
  });
});

describe('a selection that fails', () => {
  const objects = [
    object('Namespace', 'a', {}, { team: 'a' }),
    object('Namespace', 'b'),
    object('Deployment', 'a/web', using('settings'), { team: 'a' }),
    object('Deployment', 'b/web', using('settings')),
    ...['a', 'b'].map((namespace) => object('ConfigMap', `${namespace}/settings`)),
  ];
  const ofTeam = { labelSelector: { matchLabels: { team: 'a' } } };
  const [A, B] = ['a', 'b'].map((name) => [`${name}/web`, `${name}/settings`]) as [string[], string[]];

  test.each<[object, string, string[]]>([
    [{ resources: [{ kind: 'Namespace', name: 'a' }] }, '', A],
    [{ resources: [{ kind: 'Namespace', name: 'a' }] }, 'Namespace', A],
    [{ resources: [{ kind: 'Namespace', name: 'a' }] }, 'Deployment', A],
    [{ resources: [{ kind: 'Namespace', name: 'a', namespaceOnly: true }] }, '', []],
    [{ resources: [{ kind: 'Namespace', ...ofTeam }] }, '', A],
    [{ resources: [{ kind: 'Namespace', ...ofTeam }] }, 'Namespace', [...A, ...B]],
    [{ resources: [{ kind: 'Deployment', ...ofTeam }] }, '', A],
    [{ resources: [{ kind: 'Deployment', ...ofTeam }] }, 'Deployment', [...A, ...B]],
    [{ resources: [{ kind: 'Deployment', ...ofTeam }], includeDependencies: false }, '', ['a/web']],
    [{ resources: [{ kind: 'ConfigMap', name: 'other' }] }, 'ConfigMap', []],
  ])('of %j, with "%s" unseen, could hold only %j', (spec, unseen, held) => {
    const input = {
      placement: placed(undefined, spec),
      objects: sourceOf(objects, unseen),
      mayHaveDependencies: (groupKind: string) => kinds.mayHaveDependencies(groupKind),
    };
    const keys = objects.filter(({ kind }) => kind !== 'Namespace').map(objectKey);
    const found = keys.filter((key) => couldHold(input, key)).map((key) => key.split('/').slice(2).join('/'));
    expect(found.toSorted()).toEqual(held.toSorted());
  });

  test('in one namespace keeps what it had there, and lets go of what it no longer selects in another', () => {
    const step = planner(
      placed(undefined, { resources: [{ kind: 'Deployment', labelSelector: { matchLabels: { placed: 'yes' } } }] }),
    );
    const web = (namespace: string, value: string, more = {}) =>
      object('Deployment', `${namespace}/web`, { ...using('settings'), ...more }, { placed: value });
    const deep = { notes: parseJson(`${'['.repeat(600)}${']'.repeat(600)}`) };
    const settings = objects.slice(4);
    expect(step([web('a', 'yes'), web('b', 'yes'), ...settings]).selection.manifests.size).toBe(4);
    for (let again = 0; again < 2; again++) {
      const { manifests } = step([web('a', 'yes', deep), web('b', 'no'), ...settings]).selection;
      expect([...manifests.keys()].toSorted()).toEqual(['/ConfigMap/a/settings', 'apps/Deployment/a/web']);
    }
  });
});
