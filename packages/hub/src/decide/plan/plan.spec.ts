import { expect, test } from '@jest/globals';
import { ANNOTATIONS, type Health } from '@skein/common';
import { Interpreters } from '@skein/interpreter';
import { CONFIG_MAPS, Discovery, type KubeObject } from '@skein/kube';
import * as fc from 'fast-check';
import type { Plan } from '../../model/plan.ts';
import { plan } from './plan.ts';
import { NAMES, sent, web, WEB, World } from './world.fixture.ts';

const outcome = (made: Plan | undefined) =>
  made && [
    sent(made),
    made.latest,
    made.rollout?.status,
    [...made.targets.values()].map(({ spec, assignment }) => [spec, assignment]),
  ];

const STAGED = { rollout: { stages: [{ name: 'canary', clusters: { names: ['east'] } }], maxUnavailable: 2 } };
const DIVIDED = { replicas: { mode: 'Divide' } };
const OVERRIDDEN = {
  overrides: [{ clusters: { names: ['west'] }, patch: { metadata: { labels: { at: '${cluster.name}' } } } }],
};
const specs = fc.subarray([STAGED, DIVIDED, OVERRIDDEN]).map((parts) => Object.assign({}, ...parts));
const webs = fc
  .tuple(fc.constantFrom('v1', 'v2'), fc.integer({ min: 3, max: 9 }), fc.constantFrom('a', 'b'))
  .map((parts) => web(...parts));
const script = fc.array(fc.oneof(webs, fc.constantFrom('step', 'step', 'new leader')), { maxLength: 8 });
const seeded = { seed: 13, numRuns: 60 };

function play(world: World, moves: (KubeObject | string)[], afterEach: () => void = () => {}) {
  for (const move of moves) {
    if (move === 'new leader') world.newLeader();
    else if (typeof move !== 'string') world.edit(move);
    afterEach();
    world.step();
  }
}

test('the same inputs give the same plan, whether or not the last draft is among them', async () => {
  const property = fc.property(specs, script, (spec, moves) => {
    const world = new World(spec);
    play(world, moves, () => {
      const first = outcome(plan(world.inputs()).plan);
      expect(outcome(plan(world.inputs()).plan)).toEqual(first);
      const changes = { all: true, edited: new Set<string>(), reinterpreted: new Set(['apps/Deployment']) };
      expect(outcome(plan(world.inputs({ changes })).plan)).toEqual(first);
    });
  });
  await fc.assert(property, seeded);
});

test('after any history, clusters end up with what a first plan gives, and a new leader changes nothing', async () => {
  const property = fc.property(specs, script, (spec, moves) => {
    const [world, fresh] = [new World(spec), new World(spec)];
    play(world, moves);
    fresh.objects = world.objects;
    const settled = world.settle();
    expect(sent(settled)).toEqual(sent(fresh.settle()));
    const replicas = Object.values(sent(settled)).reduce((all, objects) => all + objects[WEB].spec.replicas, 0);
    expect(replicas).toBe((world.objects[0] as any).spec.replicas * (spec.replicas ? 1 : NAMES.length));
    world.newLeader();
    expect(sent(world.step())).toEqual(sent(settled));
    expect(outcome(world.step())).toEqual(outcome(settled));
  });
  await fc.assert(property, seeded);
});

test('a revision that fails in the canary reaches no other cluster, under any change of leader', async () => {
  const property = fc.property(fc.array(fc.constantFrom('step', 'new leader'), { maxLength: 8 }), (moves) => {
    const world = new World(STAGED);
    world.settle();
    play(world, [web('broken', 6, 'b'), ...moves]);
    const running = Object.entries(sent(world.settle())).filter(([, objects]) =>
      JSON.stringify(objects).includes('broken'),
    );
    expect(running.map(([cluster]) => cluster)).toEqual(['east']);
  });
  await fc.assert(property, seeded);
});

test('an upgrade that reads health more strictly moves and removes nothing, wherever a rollout or a move stands', async () => {
  const manual = (name: string) => ({ name, clusters: { names: [name] }, approval: 'Manual' });
  const staged = { rollout: { stages: ['east', 'north'].map(manual) } };
  const rollouts = fc.constantFrom({}, STAGED, staged);
  const change = fc.oneof(
    fc.record({
      image: fc.constantFrom('v2', 'v3', 'broken', ...NAMES.map((name) => `slow-on-${name}`)),
      uses: fc.constantFrom('a', 'b'),
      approved: fc.subarray(['east', 'north']),
    }),
    fc.record({ names: fc.subarray(NAMES, { minLength: 1 }) }),
  );
  const reading = fc.constantFrom<Health | undefined>(undefined, 'Progressing', 'Unhealthy', 'Unknown');
  const stricter = fc.record({ east: reading, north: reading, west: reading });
  const bindingsOf = (made: Plan) => [...made.targets.values()].map(({ spec }) => spec);
  const inPlace = (made: Plan) => [sent(made), bindingsOf(made), made.references.entries];

  const property = fc.property(
    rollouts,
    fc.boolean(),
    fc.array(change, { maxLength: 3 }),
    stricter,
    (rollout, divided, changes, readings) => {
      const world = new World({ ...rollout, ...(divided && DIVIDED) });
      const approve = (stages: string[]) => {
        const approvals = stages.map((stage) => `${world.last?.latest?.spec.revision}/${stage}`);
        const metadata = { ...world.placement.metadata, annotations: { [ANNOTATIONS.approved]: approvals.join() } };
        world.placement = { ...world.placement, metadata };
        return world.settle();
      };
      world.settle();
      let before = approve(['east', 'north']);
      for (const each of changes) {
        if ('names' in each)
          world.placement = { ...world.placement, spec: { ...world.placement.spec, clusters: each } };
        else world.edit(web(each.image, 6, each.uses));
        before = world.settle();
        if ('approved' in each) before = approve(each.approved);
      }
      // The earlier release made no record of which clusters await a fix.
      delete before.rollout?.status.awaitingFix;
      world.newLeader();
      world.stricter = readings;
      // A new leader's first step knows no health at all.
      const first = world.step();
      expect(bindingsOf(first)).toEqual(bindingsOf(before));
      for (const waitMs of [0, 0, 0, 3_600_000, 0]) {
        world.nowMs += waitMs;
        expect(inPlace(world.step())).toEqual(inPlace(first));
      }
    },
  );
  const edit = (image: string, ...approved: string[]) => ({ image, uses: 'a', approved });
  const only = (name: string) => ({ east: undefined, north: undefined, west: undefined, [name]: 'Unhealthy' as const });
  const examples: any[] = [
    // North has an unfinished revision, and the next awaits approval in east.
    [staged, false, [edit('v2', 'east'), edit('v3')], only('north')],
    // East is kept as the last available copy.
    [{}, false, [{ names: ['east', 'west'] }, edit('slow-on-west'), { names: ['west'] }], only('east')],
  ];
  await fc.assert(property, { ...seeded, examples });
});

test('a new leader that finds other weights takes no replica from a cluster, though no Work was written', () => {
  const world = new World(DIVIDED);
  const shares = (made: Plan) => Object.values(sent(made)).map((objects) => objects[WEB].spec.replicas);
  expect(shares(world.settle())).toEqual([2, 2, 2]);
  world.newLeader();
  const replicas = { mode: 'Divide' as const, weights: [{ clusters: { names: ['east'] }, weight: 4 }] };
  world.placement = { ...world.placement, spec: { ...world.placement.spec, replicas } };
  expect(shares(world.step())).toEqual([4, 2, 2]);
  expect(shares(world.settle())).toEqual([4, 1, 1]);
});

test.each([
  ['stages', STAGED],
  ['restarts for config', { sync: { whenConfigChanges: 'Restart' } }],
])('with %s, a resume sends no revision that has only a part of what was edited in the pause', (_, spec) => {
  const world = new World(spec);
  const pause = (paused: boolean, generation: number) => {
    const { metadata, spec: before } = world.placement;
    world.placement = { ...world.placement, metadata: { ...metadata, generation }, spec: { ...before, paused } };
  };
  const before = sent(world.settle());
  pause(true, 2);
  world.edit(web('part', 6, 'a'));
  expect(world.settle().latest?.spec.revision).toBe(2);
  world.edit(web('whole', 6, 'a'));
  pause(false, 3);
  expect(sent(world.step())).toEqual(before);
  expect(sent(world.step()).east[WEB]).toMatchObject({ spec: { template: web('whole', 6, 'a').spec.template } });
});

test('a new generation reads Jobs afresh however many types it could select, since one may be a hook', () => {
  const world = new World({ resources: undefined });
  const { objects } = world.inputs();
  const known = objects.discovery.preferred();
  const more = Array.from({ length: 8 }, (_, at) => ({
    ...known[0],
    ...CONFIG_MAPS,
    kind: `K${at}`,
    plural: `k${at}`,
  }));
  const wide = { ...objects, discovery: new Discovery([...known, ...more], []) };
  const { needs } = plan(world.inputs({ objects: wide, caughtUp: false }));
  expect(needs?.caches?.types?.toSorted()).toEqual(['/ConfigMap', 'apps/Deployment', 'batch/Job']);
});

test('asks for what takes I/O, and decides nothing without it', () => {
  const world = new World({});
  const unlisted = plan(world.inputs({ objects: { ...world.inputs().objects, state: () => 'Pending' } }));
  expect([unlisted.plan, unlisted.typesRead?.map(({ kind }) => kind)]).toEqual([undefined, ['Deployment']]);

  const { needs } = plan(world.inputs({ caughtUp: false }));
  expect(needs?.caches).toMatchObject({
    namespace: 'shop',
    clusters: true,
    types: expect.arrayContaining(['/ConfigMap']),
  });

  const hooked = Object.assign(new Interpreters(), { hasHooks: () => true });
  const [call] = plan(world.inputs({ kinds: hooked })).needs?.hooks ?? [];
  expect(call).toMatchObject({ operation: 'dependencies', object: { kind: 'Deployment' } });
  const answers = new Map([[call.id, { value: { is: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'b' }] } }]]);
  expect(Object.keys(sent(plan(world.inputs({ kinds: hooked, answers })).plan!).east)).toContain('/ConfigMap/shop/b');

  const [shard] = world.step().held.shards.keys();
  world.newLeader();
  expect(plan(world.inputs({ shards: new Map() }))).toMatchObject({ needs: { shards: [{ name: shard }] } });
});
