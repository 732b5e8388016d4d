import { describe, expect, test } from '@jest/globals';
import { formatFilled, type Filled, type Override, type Placement } from '@skein/common';
import { Interpreters } from '@skein/interpreter';
import { canonicalJson, parseJson, type KubeObject } from '@skein/kube';
import * as fc from 'fast-check';
import { Digester } from '../../model/digester.ts';
import { toManifest, type Manifest } from '../../model/manifest.ts';
import type { Divisible, Selection } from '../../model/selection.ts';
import { groupIntoShards } from '../../model/shard.ts';
import { findRendered, type Works } from '../../model/works.ts';
import { Hooks } from '../hooks/hooks.ts';
import { askDivisible } from '../select/divisible.ts';
import { CountDivider } from './counts.ts';
import { divideObjects } from './division.ts';
import { renderAsHeld } from './held-whole.ts';
import { renderWorks } from './render.ts';

const seeded = { seed: 12, numRuns: 150 };
const digester = new Digester(Buffer.alloc(32));
const interpreter = new Interpreters();
const hooks = new Hooks(interpreter);
interpreter.setDefinition('pools', {
  target: { apiVersion: 'example.com/v1', kind: 'Pool' },
  rules: {
    replicasPath: '/spec/size',
    podTemplatePath: '/spec/pod',
    counts: [
      { path: '/spec/held', type: 'Partition' },
      { path: '/spec/atOnce', type: 'Maximum' },
      { path: '/spec/quorum', type: 'Minimum' },
    ],
  },
});

interface Options {
  overrides?: Override[];
  after?: Sent;
  /** Whether the clusters are healthy with what they were sent before. */
  done?: boolean;
  /** Sends whole counts, as releases did that divided none. */
  undivided?: boolean;
  /** What the clusters hold, when the hub has been restored and has no Works. */
  held?: Sent;
  /** What the hub's API server filled in. */
  filled?: Filled;
}

interface Sent {
  works: Map<string, Works>;
  /** Each cluster's `spec` of the object with this name, in the order of the clusters. */
  specs(name: string): any[];
}

/** Cluster `i` has weight `i` of the list, or is no longer chosen. */
function send(objects: KubeObject[], weights: (number | 'leaving')[], options: Options = {}): Sent {
  const [divided, manifests] = [new Map<string, Divisible>(), new Map<string, Manifest>()];
  for (const source of objects.map((object) => toManifest(object, digester))) {
    const divisible = askDivisible(source, hooks, digester).value?.is;
    if (divisible) divided.set(source.key, divisible);
    manifests.set(source.key, { ...(divisible?.manifest ?? source), filled: formatFilled(options.filled ?? {}) });
  }
  const revision = { shards: groupIntoShards('shop/app', manifests, digester), overrides: options.overrides ?? [] };
  const clusters = weights.map((weight, i) => ({
    cluster: { name: `c${i}` },
    chosen: weight !== 'leaving',
    revision,
    previous: options.after?.works.get(`c${i}`) ?? new Map(),
    isDone: () => options.done === true,
  }));
  const replicas = { weights: weights.map((weight, i) => ({ clusters: { names: [`c${i}`] }, weight })) };
  const division = divideObjects({ spec: { replicas } } as Placement, { divided } as Selection, clusters);
  const divider = new CountDivider(division, interpreter);
  const works = new Map<string, Works>();
  for (const { cluster, previous } of clusters) {
    const held = options.held?.works.get(cluster.name);
    const render: typeof renderWorks = held
      ? (input) => renderAsHeld(input, (key) => findRendered(held, key)?.digest)
      : renderWorks;
    const rendered = render({
      revision,
      cluster,
      namespaced: true,
      shareOf: (key) => division.shares.get(key)?.byCluster.get(cluster.name),
      counts: options.undivided ? new Map() : divider.countsFor(cluster.name, revision, previous),
      leftOut: [],
      previous,
      hooks,
      digester,
    });
    works.set(cluster.name, rendered.works);
  }
  const specs = (name: string) => {
    const key = [...manifests.keys()].find((each) => each.endsWith(`/${name}`))!;
    return [...works.values()]
      .flatMap((each) => findRendered(each, key) ?? [])
      .map(({ json }) => parseJson<any>(json).spec);
  };
  return { works, specs };
}

const make = (apiVersion: string, kind: string, name: string, spec: object, namespace = 'shop'): KubeObject =>
  parseJson(canonicalJson({ apiVersion, kind, metadata: { namespace, name }, spec }));
const template = (app = 'shop') => ({ metadata: { labels: { app } } });
const web = (replicas: number, rollingUpdate?: object, name = 'web', app?: string) =>
  make('apps/v1', 'Deployment', name, { replicas, template: template(app), strategy: { rollingUpdate } });
const db = (replicas: number, rollingUpdate?: object) =>
  make('apps/v1', 'StatefulSet', 'db', { replicas, template: template(), updateStrategy: { rollingUpdate } });
const budget = (spec: object, namespace?: string) =>
  make(
    'policy/v1',
    'PodDisruptionBudget',
    'budget',
    { selector: { matchLabels: { app: 'shop' } }, ...spec },
    namespace,
  );
const task = (spec: object) => make('batch/v1', 'Job', 'task', { parallelism: 2, template: template(), ...spec });
const scaler = (spec: object) =>
  make('autoscaling/v2', 'HorizontalPodAutoscaler', 'scaler', {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
    ...spec,
  });

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
const field = (sent: Sent, name: string, key: string): number[] => sent.specs(name).map((spec) => spec[key]);
const partitions = (sent: Sent): number[] =>
  sent.specs('db').map((spec) => spec.updateStrategy.rollingUpdate.partition);
const rolling = (sent: Sent) =>
  sent.specs('web').map((spec) => ({ pods: spec.replicas, ...spec.strategy.rollingUpdate }));
const anyWeights = fc.array(fc.nat(6), { minLength: 1, maxLength: 6 }).filter((list) => list.some(Boolean));
const upTo = (max: number) => fc.integer({ min: 1, max });

describe('a partition', () => {
  test('of 4 in 6 replicas updates one pod on each of two clusters', () => {
    expect(partitions(send([db(6, { partition: 4 })], [1, 1]))).toEqual([2, 2]);
  });

  test('updates as many pods as on one cluster, and lowering it raises no part', async () => {
    const property = fc.property(fc.nat(20), upTo(24), anyWeights, (replicas, partition, weights) => {
      const before = send([db(replicas, { partition })], weights);
      const updated = field(before, 'db', 'replicas').map((pods, i) => Math.max(0, pods - partitions(before)[i]));
      expect([sum(partitions(before)), sum(updated)]).toEqual([partition, Math.max(0, replicas - partition)]);
      const after = send([db(replicas, { partition: partition - 1 })], weights, { after: before });
      expect(
        partitions(before)
          .map((part, i) => part - partitions(after)[i])
          .filter(Boolean),
      ).toEqual([1]);
    });
    await fc.assert(property, seeded);
  });

  test('stays where it is when the replicas are scaled', async () => {
    const property = fc.property(fc.nat(20), fc.nat(20), upTo(20), anyWeights, (from, to, partition, weights) => {
      const before = send([db(from, { partition })], weights);
      const after = send([db(to, { partition })], weights, { after: before, done: true });
      expect(partitions(after)).toEqual(partitions(before));
    });
    await fc.assert(property, seeded);
  });

  test('updates no pod on a cluster because its replicas are moving away', () => {
    const before = send([db(6, { partition: 4 })], [1, 1]);
    const moving = send([db(6, { partition: 4 })], [1, 'leaving'], { after: before });
    expect([field(moving, 'db', 'replicas'), partitions(moving)]).toEqual([
      [6, 3],
      [4, 2],
    ]);
    const at = (partition: number) => partitions(send([db(6, { partition })], [1, 'leaving'], { after: moving }));
    expect([at(1), at(6)]).toEqual([
      [1, 1],
      [6, 6],
    ]);
  });
});

describe('a rolling update', () => {
  const amount = fc.oneof(fc.nat(8), fc.constantFrom('0%', '10%', '25%', '100%', undefined));
  const isZero = (value: unknown) => value === 0 || value === '0%';
  const resolve = (value: number | string = '25%', pods: number, round: (n: number) => number) =>
    typeof value === 'number' ? value : round((Number.parseInt(value, 10) * pods) / 100);

  test('is valid everywhere, and takes no pod away by default where the whole may surge', async () => {
    const property = fc.property(
      fc.nat(20),
      amount,
      amount,
      anyWeights,
      (replicas, maxSurge, maxUnavailable, weights) => {
        fc.pre(!isZero(maxSurge) || !isZero(maxUnavailable));
        const parts = rolling(send([web(replicas, { maxSurge, maxUnavailable })], weights));
        expect(parts.filter((part) => isZero(part.maxSurge) && isZero(part.maxUnavailable))).toEqual([]);
        const stuck = parts.filter(
          (part) =>
            part.pods > 0 &&
            resolve(part.maxSurge, part.pods, Math.ceil) + resolve(part.maxUnavailable, part.pods, Math.floor) === 0,
        );
        expect(isZero(maxSurge) && typeof maxUnavailable !== 'number' ? [] : stuck).toEqual([]);
        for (const [key, whole] of Object.entries({ maxSurge, maxUnavailable })) {
          const asWritten = typeof whole !== 'number' || whole === 0;
          expect(parts.filter((part) => asWritten && part[key] !== whole)).toEqual([]);
        }
      },
    );
    await fc.assert(property, { ...seeded, numRuns: 400 });
  });

  test('adds up, but for one pod on each cluster that would otherwise be stuck', async () => {
    const property = fc.property(
      upTo(20),
      fc.nat(6),
      fc.nat(6),
      anyWeights,
      (replicas, maxSurge, maxUnavailable, weights) => {
        fc.pre(maxSurge + maxUnavailable > 0);
        const parts = rolling(send([web(replicas, { maxSurge, maxUnavailable })], weights)).filter(
          ({ pods }) => pods > 0,
        );
        const extra = Math.max(0, parts.length - maxSurge - maxUnavailable);
        expect([sum(parts.map((part) => part.maxSurge)), sum(parts.map((part) => part.maxUnavailable))]).toEqual(
          maxSurge > 0 ? [maxSurge + extra, maxUnavailable] : [0, maxUnavailable + extra],
        );
      },
    );
    await fc.assert(property, { ...seeded, numRuns: 400 });
  });

  test("a StatefulSet's maxUnavailable is never 0", () => {
    const sent = send([db(6, { maxUnavailable: 4 })], [1, 1, 0]);
    expect(sent.specs('db').map((spec) => spec.updateStrategy.rollingUpdate.maxUnavailable)).toEqual([2, 2, 1]);
  });
});

describe('a disruption budget', () => {
  const workloads = (a: number, b: number) => [web(a), db(b), web(9, undefined, 'other', 'other')];
  const podsOf = (sent: Sent) =>
    field(sent, 'web', 'replicas').map((pods, i) => pods + field(sent, 'db', 'replicas')[i]);

  test('minAvailable adds up over the workloads that it selects, and blocks no drain that the whole allows', async () => {
    const property = fc.property(fc.nat(10), fc.nat(10), upTo(22), anyWeights, (a, b, minAvailable, weights) => {
      const sent = send([...workloads(a, b), budget({ minAvailable })], weights);
      const [pods, parts] = [podsOf(sent), field(sent, 'budget', 'minAvailable')];
      const [spare, running] = [a + b - minAvailable, pods.filter(Boolean).length];
      expect(sum(parts)).toBe(spare > 0 ? Math.min(minAvailable, a + b - running) : minAvailable);
      const fits = (part: number, count: number) =>
        spare > 0 ? part >= 0 && part <= Math.max(0, count - 1) : part >= count;
      expect(parts.filter((part, i) => !fits(part, pods[i]))).toEqual([]);
    });
    await fc.assert(property, seeded);
  });

  test('maxUnavailable adds up, and lets each cluster evict a pod', async () => {
    const property = fc.property(upTo(10), fc.nat(10), upTo(22), anyWeights, (a, b, maxUnavailable, weights) => {
      const sent = send([...workloads(a, b), budget({ maxUnavailable })], weights);
      const [pods, parts] = [podsOf(sent), field(sent, 'budget', 'maxUnavailable')];
      expect(sum(parts)).toBe(Math.max(maxUnavailable, pods.filter(Boolean).length));
      expect(parts.map(Boolean)).toEqual(pods.map(Boolean));
    });
    await fc.assert(property, seeded);
  });

  test('follows scaling', () => {
    const before = send([web(8), budget({ minAvailable: 4 })], [3, 1]);
    const after = send([web(4), budget({ minAvailable: 4 })], [3, 1], { after: before });
    const lower = send([web(0), budget({ minAvailable: 4 })], [3, 1], { after });
    expect([before, after, lower].map((sent) => field(sent, 'budget', 'minAvailable'))).toEqual([
      [3, 1],
      [3, 1],
      [2, 2],
    ]);
  });

  test('protects replicas that are moving away until they have moved', () => {
    const objects = [web(6), budget({ minAvailable: 4 })];
    const moving = send(objects, [1, 'leaving'], { after: send(objects, [1, 1]) });
    const moved = send(objects, [1, 'leaving'], { after: moving, done: true });
    expect([moving, moved].map((sent) => field(sent, 'budget', 'minAvailable'))).toEqual([
      [4, 2],
      [4, 0],
    ]);
  });

  test('asks nothing of a cluster that omits the workload', () => {
    const overrides = [{ clusters: { names: ['c1'] }, resources: [{ kind: 'Deployment' }], omit: true }];
    const sent = send([web(6), budget({ minAvailable: 4 })], [1, 1], { overrides });
    expect(field(sent, 'budget', 'minAvailable')).toEqual([4, 0]);
  });

  test.each([
    ['every pod', {}],
    ["a Job's name", { matchExpressions: [{ key: 'job-name', operator: 'In', values: ['task'] }] }],
  ])('may select by %s', (_, selector) => {
    const sent = send([task({ parallelism: 6 }), budget({ selector, minAvailable: 4 })], [1, 1]);
    expect(field(sent, 'budget', 'minAvailable')).toEqual([2, 2]);
  });
});

describe("a Job's backoffLimit", () => {
  test('follows its completions, and allows each cluster a retry', () => {
    const limits = (backoffLimit: number) =>
      field(send([task({ completions: 8, backoffLimit })], [3, 1]), 'task', 'backoffLimit');
    expect([limits(8), limits(1), limits(0)]).toEqual([
      [6, 2],
      [1, 1],
      [0, 0],
    ]);
  });

  test('is left whole if nobody wrote it', () => {
    const sent = send([task({ backoffLimit: 6 })], [1, 1], { filled: { standard: ['/spec/backoffLimit'] } });
    expect(field(sent, 'task', 'backoffLimit')).toEqual([6, 6]);
  });

  test('is not lowered by the move of another share, but by an edit', () => {
    const job = (backoffLimit: number) => [task({ completions: 4, backoffLimit })];
    const moved = send(job(12), [1, 'leaving', 1], { after: send(job(12), [1, 1, 0]) });
    expect(field(moved, 'task', 'backoffLimit')[0]).toBe(6);
    expect(field(send(job(3), [1, 'leaving', 1], { after: moved }), 'task', 'backoffLimit')[0]).toBe(1);
  });
});

describe('an autoscaler that targets divided replicas', () => {
  test('has valid bounds everywhere, which add up unless a cluster would get 0', async () => {
    const property = fc.property(upTo(20), upTo(10), fc.nat(10), anyWeights, (replicas, minReplicas, more, weights) => {
      const sent = send([web(replicas), scaler({ minReplicas, maxReplicas: minReplicas + more })], weights);
      expect(
        sent.specs('scaler').filter((spec) => spec.minReplicas < 1 || spec.maxReplicas < spec.minReplicas),
      ).toEqual([]);
      const running = sent.specs('scaler').filter((_, i) => field(sent, 'web', 'replicas')[i] > 0);
      expect(sum(running.map((spec) => spec.minReplicas))).toBe(Math.max(minReplicas, running.length));
      expect(sum(running.map((spec) => spec.maxReplicas))).toBe(Math.max(minReplicas + more, running.length));
    });
    await fc.assert(property, seeded);
  });

  test('has its steps divided, unless they are percentages', () => {
    const policies = (pods: number) => [
      { type: 'Percent', value: 50 },
      { type: 'Pods', value: pods },
    ];
    const sent = send([web(4), scaler({ maxReplicas: 8, behavior: { scaleUp: { policies: policies(4) } } })], [1, 1]);
    expect(sent.specs('scaler')[0].behavior.scaleUp.policies).toEqual(policies(2));
  });

  test('may be a ScaledObject', () => {
    const spec = (n: number) => ({
      scaleTargetRef: { name: 'web' },
      minReplicaCount: 0,
      maxReplicaCount: 4 * n,
      fallback: { replicas: 2 * n },
    });
    const sent = send([web(4), make('keda.sh/v1alpha1', 'ScaledObject', 'keda', spec(2))], [1, 1]);
    expect(sent.specs('keda')).toEqual([spec(1), spec(1)]);
  });
});

test('a custom kind declares its counts, and a budget finds its pods', () => {
  const pool = make('example.com/v1', 'Pool', 'pool', { size: 8, held: 4, atOnce: 1, quorum: 7, pod: template() });
  const sent = send([pool, budget({ maxUnavailable: 4 })], [3, 1]);
  expect(sent.specs('pool')).toMatchObject([
    { size: 6, held: 3, atOnce: 1, quorum: 5 },
    { size: 2, held: 1, atOnce: 1, quorum: 1 },
  ]);
  expect(field(sent, 'budget', 'maxUnavailable')).toEqual([3, 1]);
});

describe('an override', () => {
  const on = (kind: string, spec: object) => ({
    overrides: [{ clusters: { names: ['c1'] }, resources: [{ kind }], patch: { spec } }],
  });

  test("sets a count for its cluster, even to the hub's value", () => {
    const options = on('StatefulSet', { updateStrategy: { rollingUpdate: { partition: 4 } } });
    expect(partitions(send([db(6, { partition: 4 })], [1, 1], options))).toEqual([2, 4]);
  });

  test('of one count of a pair leaves the pair valid', () => {
    const noSurge = on('Deployment', { strategy: { rollingUpdate: { maxSurge: 0 } } });
    const sent = send([web(6, { maxSurge: '25%', maxUnavailable: 1 })], [1, 0], noSurge);
    expect(rolling(sent)[1]).toMatchObject({ maxSurge: 0, maxUnavailable: 1 });
    const raised = send(
      [web(4), scaler({ maxReplicas: 8 })],
      [1, 1],
      on('HorizontalPodAutoscaler', { minReplicas: 6 }),
    );
    expect(field(raised, 'scaler', 'maxReplicas')).toEqual([4, 6]);
  });
});

describe('what earlier releases sent', () => {
  const records = ({ works }: Sent) =>
    [...works.values()]
      .flatMap((each) => [...each.values()])
      .map(({ digest, differences }) => ({ digest, differences }));

  test.each([
    ['percentages', [web(6, { maxSurge: '25%', maxUnavailable: '25%' }), budget({ minAvailable: '50%' })]],
    ['zeros', [db(6, { partition: 0 }), task({ backoffLimit: 0 }), budget({ maxUnavailable: 0 })]],
    ['a budget for other pods', [web(6, undefined, 'web', 'other'), budget({ minAvailable: 4 })]],
    ['a budget in another namespace', [web(6), budget({ minAvailable: 4 }, 'other')]],
    ['a budget that selects nothing', [web(6), budget({ selector: undefined, minAvailable: 4 })]],
    ['an autoscaler of something else', [db(6), scaler({ maxReplicas: 4 })]],
    [
      'a DaemonSet',
      [db(6), make('apps/v1', 'DaemonSet', 'logs', { updateStrategy: { rollingUpdate: { maxUnavailable: 4 } } })],
    ],
  ])('is the same for %s', (_, objects) => {
    expect(records(send(objects, [1, 1]))).toEqual(records(send(objects, [1, 1], { undivided: true })));
  });

  test('keeps whole counts that hold pods back, until the object is edited', () => {
    const others = [web(6), task({ backoffLimit: 6 }), scaler({ minReplicas: 4, maxReplicas: 8 })];
    const released = send([db(6, { partition: 4 }), ...others], [1, 1], { undivided: true });
    const upgraded = send([db(6, { partition: 4 }), ...others], [1, 1], { after: released });
    expect(records(upgraded)).toEqual(records(released));
    expect(partitions(send([db(6, { partition: 2 }), ...others], [1, 1], { after: upgraded }))).toEqual([1, 1]);
  });

  test('is offered the counts that it holds by a restored hub, and divided ones for any other content', () => {
    const objects = [db(6, { partition: 4 }), web(6), budget({ minAvailable: 4 })];
    const released = send(objects, [1, 1], { undivided: true });
    const upgraded = send(objects, [1, 1], { after: released });
    for (const held of [released, upgraded, send(objects, [1, 1])])
      expect(records(send(objects, [1, 1], { held }))).toEqual(records(held));
    expect(partitions(send([db(6, { partition: 2 })], [1, 1], { held: released }))).toEqual([1, 1]);
  });

  test('has its budgets divided at once, which disturbs no pod', () => {
    const objects = [web(6), budget({ minAvailable: 4 })];
    const upgraded = send(objects, [1, 1], { after: send(objects, [1, 1], { undivided: true }) });
    expect(field(upgraded, 'budget', 'minAvailable')).toEqual([2, 2]);
  });
});
