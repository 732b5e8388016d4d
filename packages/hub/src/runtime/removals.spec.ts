import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import {
  ANNOTATIONS,
  CLUSTER_PLACEMENTS,
  HUB_NAMESPACE,
  LABELS,
  MEMBER_CLUSTERS,
  PLACEMENT_BINDINGS,
  PLACEMENTS,
  RESOURCE_INTERPRETERS,
  type Placement,
  type PlacementBinding,
} from '@skein/common';
import { ApiError, CONFIG_MAPS, DEPLOYMENTS, findCondition, NAMESPACES, SECRETS, sleep } from '@skein/kube';
import { consistently, eventually } from '@skein/sandbox';
import * as fc from 'fast-check';
import {
  client,
  EAST,
  east,
  hold,
  holds,
  labelEast,
  lag,
  namespace,
  plane,
  put,
  putPlacement,
  putWeb,
  readyOf,
  releases,
  useEngine,
} from './engine-rig.fixture.ts';

useEngine();

const STATEFUL_SETS = { apiVersion: 'apps/v1', kind: 'StatefulSet', plural: 'statefulsets', namespaced: true };
const deleted = () => east.deleted.filter((key) => key.includes(`/${namespace}/`));
const nothingIsDeleted = () => consistently(async () => expect(deleted()).toEqual([]), { forMs: 1000 });

const referring = (...names: string[]) => {
  const envFrom = names.map((name) => ({ configMapRef: { name } }));
  const template = { metadata: { labels: { app: 'x' } }, spec: { containers: [{ name: 'x', image: 'x', envFrom }] } };
  return { spec: { selector: { matchLabels: { app: 'x' } }, template } };
};

// Watches of different types keep no order between them, least of all after an outage.
describe('when one watch is behind another', () => {
  beforeEach(async () => {
    await putWeb('a');
    await putPlacement('old', ['a'], EAST);
    await readyOf('old', { status: 'True' });
  });

  test('an object that no placement wants is still removed', async () => {
    lag('placements');
    await putWeb('b');
    await eventually(() => expect(deleted()).toEqual([`apps/Deployment/${namespace}/web`]));
  });

  test('an object that moves to a placement not yet seen stays', async () => {
    lag('placements');
    await putPlacement('new', ['b'], EAST);
    await putWeb('b');
    await eventually(() => !holds(east, 'old'));
    expect(deleted()).toEqual([]);
  });

  test('an object stays whose move has not been seen when its old placement is deleted', async () => {
    await putPlacement('new', ['b'], EAST);
    await readyOf('new', { reason: 'NothingSelected' });
    lag('deployments');
    await putWeb('b');
    await plane.client.delete(PLACEMENTS, { namespace, name: 'old' });
    await eventually(() => !holds(east, 'old'));
    expect(deleted()).toEqual([]);
  });

  test.each([503, 403])('nothing is removed while the read that would show a move gives %d', async (code) => {
    await putPlacement('new', ['b'], EAST);
    await readyOf('new', { reason: 'NothingSelected' });
    lag('deployments');
    client.beforeList.set('deployments', () => Promise.reject(new ApiError({ code, message: 'not now' })));
    await putWeb('b');
    await plane.client.delete(PLACEMENTS, { namespace, name: 'old' });
    await readyOf('old', { message: expect.stringMatching(/kept until the hub can check .*not now/) });
    await nothingIsDeleted();
    client.beforeList.clear();
    await eventually(() => !holds(east, 'old'));
    expect(deleted()).toEqual([]);
  });

  test('objects stay on a cluster that was labelled before the placement began to ask for the label', async () => {
    lag('memberclusters');
    await labelEast({ tier: 'gold' });
    await putPlacement('old', ['a'], { selector: { matchLabels: { tier: 'gold' } } });
    await readyOf('old', {});
    const placement = () => plane.client.get<Placement>(PLACEMENTS, { namespace, name: 'old' });
    await eventually(async () => deleted().length > 0 || (await placement())?.status?.availableClusters === 1);
    expect(deleted()).toEqual([]);
  });

  test.each([
    ['is no longer selected', () => putWeb('b')],
    ['loses its placement', () => plane.client.delete(PLACEMENTS, { namespace, name: 'old' })],
  ])('an object that %s stays on a cluster whose freeze has not been seen', async (_, unplace) => {
    lag('memberclusters');
    await put(MEMBER_CLUSTERS, 'east', {}, { spec: { frozen: true } });
    await unplace();
    const isHeld = async (): Promise<boolean> => {
      const bindings = await plane.client.list<PlacementBinding>(PLACEMENT_BINDINGS, { namespace });
      return findCondition(bindings[0]?.status?.conditions, 'Synchronized')?.reason === 'Frozen';
    };
    await eventually(async () => deleted().length > 0 || isHeld());
    const before = deleted();
    for (const release of releases) release();
    await labelEast({});
    expect(before).toEqual([]);
    await eventually(() => expect(deleted()).toEqual([`apps/Deployment/${namespace}/web`]));
  });

  test('an object stays that moves again, to another unseen placement, while the first is being read', async () => {
    await putPlacement('passing', ['z'], EAST, { paused: true });
    await readyOf('passing', {});
    lag('placements');
    lag('clusterplacements');
    const labelSelector = { matchLabels: { team: namespace } };
    await putPlacement('passing', ['b'], EAST, { paused: true });
    const [namespaced, clusterWide] = [hold('ANSWER', 'placements'), hold('ANSWER', 'clusterplacements')];
    await putWeb('b');
    await Promise.all([namespaced.reached, clusterWide.reached]);
    await put(
      CLUSTER_PLACEMENTS,
      namespace,
      {},
      { spec: { resources: [{ kind: 'Deployment', labelSelector }], clusters: EAST } },
    );
    await putWeb(namespace);
    await nothingIsDeleted();
    namespaced.release();
    await readyOf('passing', {});
    clusterWide.release();
    await eventually(() => !holds(east, 'old'));
    expect(deleted()).toEqual([]);
  });
});

test('an object stays for a placement whose dry run has ended, though the member has yet to hear of that', async () => {
  await putWeb('a');
  await putPlacement('old', ['a'], EAST);
  await putPlacement('new', ['a'], EAST, { sync: { dryRun: true } });
  await readyOf('old', { status: 'True' });
  await eventually(() => holds(east, 'new'));
  // The plan of a new generation waits for a list of the clusters.
  const clusters = hold('GET', 'memberclusters');
  await putPlacement('new', ['a'], EAST);
  await clusters.reached;
  await plane.client.delete(PLACEMENTS, { namespace, name: 'old' });
  await nothingIsDeleted();
  clusters.release();
  await eventually(() => !holds(east, 'old'));
  expect(deleted()).toEqual([]);
});

describe('what moves to a placement that a fault keeps from sending it stays until the fault is mended', () => {
  const target = { apiVersion: 'apps/v1', kind: 'Deployment' };
  const interpret = (lua: object) => put(RESOURCE_INTERPRETERS, 'deployments', {}, { spec: { target, lua } });
  const mend = () => plane.client.delete(RESOURCE_INTERPRETERS, { name: 'deployments' });
  afterEach(mend);
  const divided = { replicas: { mode: 'Divide' } };
  const reviseReplica =
    'function ReviseReplica(object, n) assert(n < 3, "too many") object.spec.replicas = n return object end';
  const interpretDependency = `function GetDependencies(object)
    assert(object.metadata.labels.team == "a", "unknown team")
    return { { apiVersion = "v1", kind = "ConfigMap", name = "settings" } }
  end`;

  test.each([
    [
      'its division is refused',
      undefined,
      { ...divided, sync: { ignoreFields: [{ paths: ['/spec/replicas'] }] } },
      'DivisionRefused',
    ],
    ["the hook for a cluster's share fails", { reviseReplica }, divided, 'InterpreterFailed'],
    ['the hook for dependencies fails', { interpretDependency }, {}, 'InterpreterFailed'],
  ])('%s', async (_, lua, spec, reason) => {
    const putWithSettings = (team: string) =>
      put(DEPLOYMENTS, 'web', { team }, { spec: { ...referring('settings').spec, replicas: 3 } });
    if (lua) {
      await interpret(lua);
      await eventually(
        async () => (await plane.client.get(RESOURCE_INTERPRETERS, { name: 'deployments' }))?.['status'] !== undefined,
      );
    }
    await put(CONFIG_MAPS, 'settings', {});
    await putWithSettings('a');
    await putPlacement('old', ['a'], EAST);
    await putPlacement('new', ['b'], EAST, spec);
    // The Deployment goes ahead of its dependency if the hook is slow.
    await eventually(() => expect(east.claims.get(`${namespace}/old`)?.size).toBe(2));
    await putWithSettings('b');
    await readyOf('new', { reason });
    await eventually(async () => {
      const [binding] = await plane.client.list<PlacementBinding>(PLACEMENT_BINDINGS, {
        namespace,
        labelSelector: `${LABELS.placement}=old`,
      });
      // Only a failing share leaves no doubt that the new placement wants the object.
      expect(findCondition(binding?.status?.conditions, 'Synchronized')?.message).toMatch(
        lua && 'reviseReplica' in lua ? /every object is applied/ : /kept until .*new can tell/,
      );
    });
    await nothingIsDeleted();
    await mend();
    await putPlacement('new', ['b'], EAST);
    await eventually(() => !holds(east, 'old'));
    expect(deleted()).toEqual([]);
  });
});

test('a removal is not starved by edits to other objects', async () => {
  await putWeb('a');
  await put(CONFIG_MAPS, 'busy', {});
  await putPlacement('old', ['a'], EAST);
  await put(PLACEMENTS, 'busy', {}, { spec: { resources: [{ kind: 'ConfigMap' }], clusters: EAST } });
  await readyOf('old', { status: 'True' });
  // Each read outlasts several edits, and the agent speaks between an edit and its plan.
  client.onTheWay = (method, plural) =>
    method === 'GET' && plural === 'placements' ? sleep(700) : method === 'POST' ? sleep(20) : undefined;
  const talk = setInterval(() => east.say({ body: { case: 'reports', value: {} } }), 5);
  releases.push(() => clearInterval(talk));
  await putWeb('b');
  for (let edit = 0; edit < 100 && deleted().length === 0; edit++) {
    await put(CONFIG_MAPS, 'busy', { edit: String(edit) });
    await sleep(200);
  }
  expect(deleted()).toHaveLength(1);
});

test('a dependency stays when the object that newly refers to it has not been seen', async () => {
  await put(CONFIG_MAPS, 'settings', {});
  await put(DEPLOYMENTS, 'web', {}, referring('settings'));
  await put(
    PLACEMENTS,
    'app',
    {},
    { spec: { resources: [{ kind: 'Deployment' }, { kind: 'StatefulSet' }], clusters: EAST } },
  );
  await readyOf('app', { status: 'True' });
  lag('statefulsets');
  await put(STATEFUL_SETS, 'db', {}, referring('settings'));
  await put(DEPLOYMENTS, 'web', {}, referring());
  await nothingIsDeleted();
  await eventually(() => expect([...east.digests.keys()]).toContain(`apps/StatefulSet/${namespace}/db`));
});

test('a dependency stays when the watch of the object that newly refers to it has just failed', async () => {
  const DAEMON_SETS = { ...STATEFUL_SETS, kind: 'DaemonSet', plural: 'daemonsets' };
  await put(CONFIG_MAPS, 'settings', {});
  await put(DEPLOYMENTS, 'web', {}, referring('settings'));
  // The first list is answered, and each watch after it is refused.
  let lists = 0;
  let refused = 0;
  client.beforeList.set('daemonsets', async () => {
    lists++;
  });
  client.onTheWay = (method, plural) => {
    if (method !== 'GET' || plural !== 'daemonsets') return undefined;
    if (lists === 0) return Promise.reject(new ApiError({ code: 429, message: `refusal ${++refused}` }));
    lists--;
    return undefined;
  };
  const resources = [{ kind: 'Deployment' }, { kind: 'DaemonSet' }];
  await put(PLACEMENTS, 'app', {}, { spec: { resources, clusters: EAST } });
  await readyOf('app', { status: 'True' });
  await eventually(() => refused > 0);
  await put(DAEMON_SETS, 'logs', {}, referring('settings'));
  await put(DEPLOYMENTS, 'web', {}, referring());
  await nothingIsDeleted();
  await eventually(() => expect([...east.digests.keys()]).toContain(`apps/DaemonSet/${namespace}/logs`));
});

test('no member is sent a Keep annotation before it is stored', async () => {
  const key = `apps/Deployment/${namespace}/web`;
  const annotate = (value: string) =>
    plane.client.patch(DEPLOYMENTS, { namespace, name: 'web' }, 'merge', {
      metadata: { annotations: { [ANNOTATIONS.whenRemoved]: value } },
    });
  await putWeb('a');
  await putPlacement('app', ['a'], EAST);
  await readyOf('app', { status: 'True' });
  const plain = east.digests.get(key);
  await annotate('Delete');
  await eventually(() => expect(east.digests.get(key)).not.toBe(plain));
  const before = east.digests.get(key);

  const [page] = await plane.client
    .list(SECRETS, { namespace: HUB_NAMESPACE, labelSelector: `${LABELS.stores}=intent` })
    .then((all) =>
      all.filter(({ metadata }) => Object.values(metadata.annotations ?? {}).includes(`when-removed ${namespace}`)),
    );
  const write = hold('PUT', page!.metadata.name);
  await annotate('Keep');
  await write.reached;
  await consistently(async () => expect(east.digests.get(key)).toBe(before), { forMs: 1000 });
  write.release();
  await eventually(() => expect(east.digests.get(key)).not.toBe(before));
});

test("a removal carries the object's annotation although no placement reads its type", async () => {
  const ACCOUNTS = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts', namespaced: true };
  const metadata = { namespace, name: 'robot', annotations: { [ANNOTATIONS.whenRemoved]: 'Keep' } };
  await plane.client.create(ACCOUNTS, { apiVersion: 'v1', kind: 'ServiceAccount', metadata });
  await putWeb('a');
  await putPlacement('app', ['a'], EAST);
  await readyOf('app', { status: 'True' });
  // As a member does that was away while the placement dropped the type.
  const key = `/ServiceAccount/${namespace}/robot`;
  east.say({
    body: { case: 'reports', value: { objects: [{ placement: `${namespace}/app`, key, state: 'Leftover' }] } },
  });
  await eventually(() => expect(deleted()).toEqual([key]));
  expect(east.policies.get(key)).toBe('Keep');
});

test("an object stays when its namespace's new label, by which another placement takes it, has not been seen", async () => {
  const resources = [{ kind: 'Namespace', labelSelector: { matchLabels: { whole: namespace } } }];
  await put(CLUSTER_PLACEMENTS, namespace, {}, { spec: { resources, clusters: EAST } });
  await putWeb('a');
  await putPlacement('old', ['a'], EAST);
  await readyOf('old', { status: 'True' });
  await eventually(() => east.claims.has(`/${namespace}`));
  lag('namespaces');
  await put(NAMESPACES, namespace, { whole: namespace });
  await putWeb('b');
  await eventually(() => !holds(east, 'old'));
  expect(deleted()).toEqual([]);
  await plane.client.delete(CLUSTER_PLACEMENTS, { name: namespace });
  await eventually(async () => !(await plane.client.get(CLUSTER_PLACEMENTS, { name: namespace })));
});

test('an object stays that returns to its placement, when that is planned after the one it was kept for', async () => {
  await putWeb('a');
  await putPlacement('old', ['a'], EAST);
  await putPlacement('passing', ['b'], EAST, { paused: true });
  await readyOf('old', { status: 'True' });
  await putWeb('b');
  await readyOf('old', { reason: 'NothingSelected' });

  // Only the placement that gains an object writes a shard.
  const shard = hold('POST', 'secrets');
  await putWeb('a', 'web:2');
  await shard.reached;
  await nothingIsDeleted();
  shard.release();
  await readyOf('old', { status: 'True' });
  expect(deleted()).toEqual([]);
});

describe('objects that are always wanted are never deleted, whatever is slow', () => {
  const SEEDS = (process.env['REMOVAL_SEEDS'] ?? '1').split(',').map(Number);
  const [TEAMS, OBJECTS] = [4, 6];
  const step = fc.oneof(
    { weight: 6, arbitrary: fc.record({ object: fc.nat(OBJECTS - 1), team: fc.nat(TEAMS - 1) }) },
    {
      weight: 2,
      arbitrary: fc.record({
        team: fc.nat(TEAMS - 1),
        tier: fc.constantFrom('gold', 'silver', undefined),
        pace: fc.constantFrom({}, {}, { paused: true }, { rollout: {} }),
      }),
    },
    { weight: 1, arbitrary: fc.record({ tiers: fc.subarray(['gold', 'silver'], { minLength: 1 }) }) },
  );

  test.each(SEEDS)('seed %d', async (seed) => {
    // Team 0 has a ClusterPlacement. A team without a tier has no placement.
    const at = (team: number) => ({ type: team ? PLACEMENTS : CLUSTER_PLACEMENTS, name: `${namespace}-${team}` });
    let intent = {
      teamOf: Array<number>(OBJECTS).fill(1),
      tierOf: [undefined, 'gold'] as (string | undefined)[],
      tiers: ['gold'],
    };
    const putObject = (object: number, team: number) => put(CONFIG_MAPS, `settings-${object}`, { team: at(team).name });
    const putTiers = (tiers: string[]) => labelEast(Object.fromEntries(tiers.map((tier) => [tier, 'yes'])));
    const putTeam = (team: number, tier: string | undefined, pace: object) => {
      const { type, name } = at(team);
      if (!tier) return plane.client.delete(type, { name, ...(team > 0 && { namespace }) });
      const resources = [{ kind: 'ConfigMap', labelSelector: { matchLabels: { team: name } } }];
      return put(
        type,
        name,
        {},
        { spec: { resources, clusters: { selector: { matchLabels: { [tier]: 'yes' } } }, ...pace } },
      );
    };
    await putTiers(intent.tiers);
    for (const [object, team] of intent.teamOf.entries()) await putObject(object, team);
    await putTeam(1, 'gold', {});
    await readyOf(at(1).name, { status: 'True' });

    const delays = await fc.sample(fc.constantFrom(0, 0, 0, 0, 0, 0, 10, 40, 150, 400), { seed, numRuns: 1000 });
    let requests = 0;
    const delay = () => sleep(delays[requests++ % delays.length]!);
    // A slow write makes one placement's plan late, while reads and the others' plans go on.
    client.onTheWay = (method) =>
      method === 'POST' ? delay().then(delay).then(delay) : requests++ % 4 ? undefined : delay();
    for (const change of await fc.sample(step, { seed, numRuns: 250 })) {
      const next = structuredClone(intent);
      if ('object' in change) next.teamOf[change.object] = change.team;
      else if ('tiers' in change) next.tiers = change.tiers;
      else next.tierOf[change.team] = change.tier;
      if (!next.teamOf.every((team) => next.tiers.includes(next.tierOf[team]!))) continue;
      if ('object' in change) await putObject(change.object, change.team);
      else if ('tiers' in change) await putTiers(change.tiers);
      else {
        const { type, name } = at(change.team);
        // One that is being deleted cannot be made again yet.
        const stored = await plane.client.get(type, { name, ...(change.team > 0 && { namespace }) });
        if (stored?.metadata.deletionTimestamp) continue;
        await putTeam(change.team, change.tier, change.pace);
      }
      intent = next;
      await delay();
      expect(deleted()).toEqual([]);
    }

    client.onTheWay = undefined;
    for (const [team, tier] of intent.tierOf.entries()) if (tier) await putTeam(team, tier, {});
    const held = () =>
      [...east.claims].flatMap(([placement, keys]) =>
        placement.includes(`/${namespace}-`) ? [...keys].map((key) => `${placement.split('/')[1]} ${key}`) : [],
      );
    const wanted = intent.teamOf.map((team, object) => `${at(team).name} /ConfigMap/${namespace}/settings-${object}`);
    await eventually(() => expect(held().sort()).toEqual(wanted.sort()));
    expect(deleted()).toEqual([]);
    await putTiers(['gold', 'silver']);
    for (const [team, tier] of intent.tierOf.entries()) if (tier) await putTeam(team, undefined, {});
    await eventually(() => expect(deleted()).toHaveLength(OBJECTS));
  });
});
