import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import type { InterpreterSpec } from '@skein/common';
import { readCrd } from './kinds/crd.ts';
import { conditionOf } from './model/fields.ts';
import { aggregateOf, HUB_GENERATION, hubObject, MEMBER_GENERATION, type Report } from './fleets.fixture.ts';
import { Interpreters } from './interpreters.ts';

const target = { apiVersion: 'example.com/v1', kind: 'Widget' };
const widget = hubObject(target.apiVersion, target.kind, { spec: { size: 4 } });
let interpreters: Interpreters;

beforeEach(() => {
  interpreters = new Interpreters();
  interpreters.setStatusShape('example.com/Widget', { subresource: true, openConditions: true });
});
afterEach(() => interpreters.close());

const define = (spec: Partial<InterpreterSpec>, name = 'widgets') =>
  interpreters.setDefinition(name, { target, ...spec });
const statusOf = async (reports: Report[], options?: object, object = widget): Promise<any> =>
  (await aggregateOf(interpreters, object, reports, options)).status;

function ready(status = 'True', more: object = {}) {
  const observedGeneration = MEMBER_GENERATION;
  const conditions = [{ type: 'Ready', status, reason: 'Checked', message: `it is ${status}`, observedGeneration }];
  return { status: { observedGeneration, conditions, ...more } };
}

describe('a kind with no configuration', () => {
  test("keeps what all agree on, under the hub's generation", async () => {
    const status = await statusOf([
      ready('True', { a: 1, b: { c: 1, d: 1 } }),
      ready('True', { a: 2, b: { c: 1, d: 2 } }),
    ]);
    expect(status).toEqual({
      observedGeneration: HUB_GENERATION,
      b: { c: 1 },
      conditions: [
        expect.objectContaining({ status: 'True', message: 'it is True', observedGeneration: HUB_GENERATION }),
      ],
    });
  });

  test.each<[Report, string, string]>([
    [ready('False'), 'False', 'north: it is False'],
    [undefined, 'Unknown', 'Waiting for north'],
    [{}, 'Unknown', 'Waiting for north'],
    [{ ...ready(), current: false }, 'Unknown', 'Waiting for north'],
    [{ ...ready(), reachable: false }, 'Unknown', 'Unreachable: north'],
  ])('shows the worst condition beside %j', async (north, status, message) => {
    const merged = await statusOf([ready(), north]);
    expect(conditionOf(merged, 'Ready')).toMatchObject({ status, message });
    expect(conditionOf(merged, 'Reconciling')?.status).toBe('True');
  });

  test('leaves no readiness behind when the clusters go', async () => {
    const before = await aggregateOf(interpreters, widget, [ready('True', { phase: 'Up' })]);
    const status = await statusOf([], {}, before);
    expect(conditionOf(status, 'Ready')?.status).toBe('Unknown');
    expect(status.phase).toBeUndefined();
  });

  test('waits for the controller of a copy that was made again', async () => {
    const before = await aggregateOf(interpreters, widget, [ready()]);
    expect(conditionOf(await statusOf([{}], {}, before), 'Reconciling')?.message).toBe('Waiting for east');
  });

  test('finds, sums and divides replicas through scale', async () => {
    await expect(interpreters.reviseReplicas(widget, 1)).rejects.toMatchObject({ code: 'InterpreterFailed' });
    interpreters.setScale('example.com/Widget', { specReplicasPath: '/spec/size', statusReplicasPath: '/status/size' });
    expect(await interpreters.replicas(widget)).toEqual({ replicas: 4 });
    expect((await interpreters.reviseReplicas(widget, 1)).spec).toEqual({ size: 1 });
    expect(await statusOf([{ status: { size: 2 } }, { status: { size: 2 } }])).toEqual({ size: 4 });
  });

  test('names the generation that its own write makes, where there is no subresource', async () => {
    interpreters.setStatusShape('example.com/Widget', { subresource: false, openConditions: true });
    const written = await aggregateOf(interpreters, widget, [ready()]);
    const stored = { ...written, metadata: { ...written.metadata, generation: HUB_GENERATION + 1 } };
    expect(stored.status).toMatchObject({ observedGeneration: HUB_GENERATION + 1 });
    expect(await aggregateOf(interpreters, stored, [ready()])).toEqual(stored);
  });

  const condition = { properties: { type: {}, status: { enum: [] }, reason: {}, message: {}, lastTransitionTime: {} } };
  test.each([
    [{ 'x-kubernetes-preserve-unknown-fields': true }, true],
    [{ properties: { conditions: { items: condition } } }, true],
    [{ properties: { phase: {} } }, false],
    [{ required: ['phase'], properties: { conditions: { items: condition } } }, false],
    [{ properties: { conditions: { items: { properties: { ...condition.properties, type: { enum: [] } } } } } }, false],
  ])('adds its own conditions only where the schema %j takes them', (status, openConditions) => {
    const versions = [{ storage: true, schema: { openAPIV3Schema: { properties: { status } } } }];
    expect(readCrd(hubObject('v1', 'CRD', { spec: { versions } })).shape).toMatchObject({
      subresource: false,
      openConditions,
    });
  });
});

describe('Mirror', () => {
  test("copies the one member's status, but never its generation", async () => {
    const report = ready('True', { address: '10.0.0.1' });
    const conditions = [{ ...report.status.conditions[0], observedGeneration: HUB_GENERATION }];
    expect(await statusOf([report], { mode: 'Mirror' })).toEqual({
      ...report.status,
      observedGeneration: HUB_GENERATION,
      conditions,
    });
  });

  test.each([{ current: false }, { reachable: false }])('does not show Ready from a member with %j', async (state) => {
    const report = { status: { conditions: [{ type: 'Ready', status: 'True' }] } };
    const before = await aggregateOf(interpreters, widget, [report], { mode: 'Mirror' });
    const status = await statusOf([{ ...report, ...state }], { mode: 'Mirror' }, before);
    expect(conditionOf(status, 'Ready')?.status).toBe('Unknown');
  });
});

describe('rules', () => {
  const worstFirst = ['Down', 'Starting', 'Up'];
  test.each<[object, unknown[], unknown]>([
    [{ merge: 'Sum' }, [1, 2, undefined], 3],
    [{ merge: 'Sum' }, [2n ** 60n, 1], 2n ** 60n + 1n],
    [{ merge: 'Sum' }, ['512Mi', '1.5Gi'], '2Gi'],
    [{ merge: 'Max' }, ['900m', 1], 1],
    [{ merge: 'Min' }, [3, 2], 2],
    [{ merge: 'Min' }, [3, undefined], undefined],
    [{ merge: 'Max' }, [3, 2], 3],
    [
      { merge: 'Union' },
      [
        ['b', 'a'],
        ['a', 'c'],
      ],
      ['a', 'b', 'c'],
    ],
    [{ merge: 'Latest' }, ['2030-01-01T01:00:00+02:00', '2030-01-01T00:00:00Z'], '2030-01-01T00:00:00Z'],
    [{ merge: 'Worst', worstFirst }, ['Up', 'Starting'], 'Starting'],
    [{ merge: 'Worst', worstFirst }, ['Down', 'Odd'], 'Odd'],
    [{ merge: 'Worst', worstFirst }, ['Up', undefined], undefined],
  ])('merges by %j', async (rule, values, expected) => {
    define({ rules: { status: [{ path: '/status/value', ...rule } as any] } });
    expect((await statusOf(values.map((value) => ({ status: { value } }))))?.value).toEqual(expected);
  });

  test('says so when a value cannot be added', async () => {
    define({ rules: { status: [{ path: '/status/value', merge: 'Sum' }] } });
    await expect(statusOf([{ status: { value: 'many' } }])).rejects.toThrow(
      'Sum for /status/value failed: "many" is not',
    );
  });

  test('keeps status at a path that holds a plain value', async () => {
    define({ statusPaths: ['/phase'] });
    const up = await aggregateOf(interpreters, widget, [{ phase: 'Up' }, { phase: 'Up' }]);
    expect(up).toEqual({ ...widget, phase: 'Up' });
    expect(await aggregateOf(interpreters, up, [{ phase: 'Up' }, undefined])).toEqual(widget);
  });

  test('prefers the interpreter of the same version, then the first name, for each operation', async () => {
    const object = { ...widget, spec: { a: 1, b: 2, c: 3, secret: 'key' } };
    const dependencies = [{ apiVersion: 'v1', kind: 'Secret', namePath: '/spec/secret' }];
    define(
      { target: { ...target, apiVersion: 'example.com/v2' }, rules: { replicasPath: '/spec/a', dependencies } },
      'a',
    );
    define({ rules: { replicasPath: '/spec/c' } }, 'c');
    define({ rules: { replicasPath: '/spec/b' } }, 'b');
    expect(await interpreters.replicas(object)).toEqual({ replicas: 2 });
    expect(await interpreters.dependencies(object)).toMatchObject([{ name: 'key' }]);
  });
});

describe('hooks', () => {
  const copiesFirst = `function AggregateStatus(object, items)
    object.status = items and items[1].status or object.status
    object.spec = nil
    return object
  end`;

  test("change only status, and never give it a member's generation", async () => {
    define({ lua: { aggregateStatus: copiesFirst } });
    const result = await aggregateOf(interpreters, widget, [ready(), ready()]);
    expect(result).toMatchObject({
      spec: widget.spec,
      status: {
        observedGeneration: HUB_GENERATION,
        conditions: [{ status: 'True', observedGeneration: HUB_GENERATION }],
      },
    });
  });

  test('cannot claim readiness while a cluster is not heard, and the claim returns with it', async () => {
    define({ lua: { aggregateStatus: copiesFirst } });
    const waiting = await aggregateOf(interpreters, widget, [ready(), undefined]);
    expect(waiting.status).toMatchObject({
      observedGeneration: 0,
      conditions: [{ status: 'Unknown' }, { type: 'Reconciling' }],
    });
    expect((await statusOf([ready(), ready()], {}, waiting)).conditions).toMatchObject([{ status: 'True' }]);
  });

  test("do not cause a write by moving a condition's time", async () => {
    define({ lua: { aggregateStatus: copiesFirst } });
    const beat = (lastProbeTime: string) => ({
      status: { conditions: [{ type: 'Ready', status: 'True', lastProbeTime }] },
    });
    const first = await aggregateOf(interpreters, widget, [beat('2030-01-01T00:00:00Z')]);
    expect(await aggregateOf(interpreters, first, [beat('2030-01-01T00:00:10Z')])).toEqual(first);
  });

  test("see the hub's generation on a member that has it, and no status from a silent one", async () => {
    const interpretStatus = `function ReflectStatus(object)
      return { from = object.metadata.annotations["resourcetemplate.karmada.io/generation"] }
    end`;
    const aggregateStatus =
      'function AggregateStatus(object, items) object.status = { items = items } return object end';
    define({ lua: { interpretStatus, aggregateStatus } });
    expect((await statusOf([ready(), { ...ready(), current: false }, { ...ready(), reachable: false }])).items).toEqual(
      [
        { clusterName: 'east', applied: true, health: 'Healthy', status: { from: '3' } },
        { clusterName: 'north', health: 'Unknown', status: { from: '2' } },
        { clusterName: 'west', applied: true, health: 'Unknown' },
      ],
    );
  });

  test('keep nothing from members once none is left', async () => {
    define({ lua: { aggregateStatus: copiesFirst } });
    const before = await aggregateOf(interpreters, widget, [ready('True', { phase: 'Up' })]);
    const status = await statusOf([], {}, before);
    expect(conditionOf(status, 'Ready')?.status).toBe('Unknown');
    expect(status.phase).toBeUndefined();
  });

  test('are asked about each report once', async () => {
    let calls = 0;
    interpreters = new Interpreters({ onCall: () => calls++ });
    define({ lua: { interpretStatus: 'function ReflectStatus(object) return object.status end' } });
    const steady = [ready(), ready()];
    for (const n of [1, 2, 3]) await statusOf([...steady, ready('True', { n })]);
    expect(calls).toBe(5);
  });

  test('shape what the generic rule merges', async () => {
    define({ lua: { interpretStatus: 'function ReflectStatus(object) return { big = object.status.n > 5 } end' } });
    expect(await statusOf([{ status: { n: 6 } }, { status: { n: 7 } }])).toEqual({ big: true });
  });

  test('are not believed about a generation that the controller has not seen', async () => {
    define({ lua: { interpretHealth: 'function InterpretHealth() return true end' } });
    expect((await interpreters.health({ ...widget, status: { observedGeneration: 2 } })).health).toBe('Progressing');
  });

  test('fail, and do not fall through, when an operation is given twice', async () => {
    const spec = {
      target,
      rules: { health: { condition: 'Ready' } },
      lua: { interpretHealth: 'function Other() end' },
    };
    define(spec);
    await expect(interpreters.health({ ...widget, ...ready() })).rejects.toMatchObject({ code: 'InterpreterFailed' });
    expect(await interpreters.problems(spec)).toEqual([
      'InterpretHealth is given by rules and lua: keep one',
      'lua.interpretHealth: the script defines no function InterpretHealth',
    ]);
  });
});
