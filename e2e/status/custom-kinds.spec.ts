// Custom kinds and the choices of statusReporting. The tests play the members' controllers.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { WORKS } from '@skein/common';
import { createAuthority, issueCertificate } from '@skein/common/pki';
import { EVENTS } from '@skein/kube';
import { parse } from 'yaml';
import {
  apply,
  configMap,
  consistently,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectObject,
  expectQuiet,
  expectUntilSettled,
  kubectl,
  newNamespace,
  patch,
  placement,
  read,
  remove,
  ROOT,
  scratchDirectory,
  startCommand,
  useFleet,
  writesDuring,
  type AnyObject,
} from '../support/index.ts';
import {
  conditionLike,
  expectStillWaiting,
  expectSuccess,
  interpreterNamed,
  report,
  revisionsIn,
} from './expectations.ts';

const fleet = useFleet({
  members: ['east', 'west'],
  hubArgs: ['--status-grace=5s', '--status-kinds=Deployment,Widget.example.com,Database,Gadget,Renderer,Queue,Spinner'],
});
const east = () => fleet.member('east');
const west = () => fleet.member('west');
const QUIET = { forMs: 1500 };
let namespace: string;

const phases = (...values: string[]) => ({
  type: 'object',
  properties: { status: { type: 'object', properties: { phase: { type: 'string', enum: values } } } },
});

beforeAll(async () => {
  const scale = { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' };
  for (const plane of [fleet.hub, east(), west()]) {
    await apply(
      plane,
      crd('example.com', 'Widget', { subresources: { status: {}, scale } }),
      crd('example.com', 'Database', { subresources: {} }),
      crd('example.com', 'Gadget', { schema: plane === fleet.hub ? phases('Up') : phases('Up', 'Sideways') }),
      ...['Renderer', 'Queue', 'Spinner', 'Unlisted'].map((kind) => crd('example.com', kind)),
    );
  }
});

beforeEach(async () => void (namespace = await newNamespace(fleet.hub)));

function custom(kind: string, spec?: object): AnyObject {
  return { apiVersion: 'example.com/v1', kind, metadata: { namespace, name: 'one' }, spec };
}

const example = (path: string): AnyObject => parse(readFileSync(join(ROOT, 'examples/interpreters', path), 'utf8'));

const ready =
  (more: object = {}) =>
  (observedGeneration: number) => ({
    observedGeneration,
    conditions: [{ type: 'Ready', status: 'True', reason: 'Checked', observedGeneration }],
    ...more,
  });

describe('with no interpreter', () => {
  test("a custom resource waits for a stopped agent, however far another member's generation has run ahead", async () => {
    const widget = custom('Widget', { size: 1 });
    await apply(fleet.hub, placement(namespace), widget);
    await expectObject(east(), widget);
    for (const local of [1, 2, 3]) await patch(east(), widget, { spec: { local } });
    for (const member of [east(), west()]) await report(member, widget, ready({ size: 1 }));
    await expectObject(fleet.hub, widget, { status: ready({ size: 2 })(1) });

    await west().agent.stop();
    await patch(fleet.hub, widget, { spec: { size: 2 } });
    const waiting = kubectl.start(fleet.hub, `wait --for=condition=Ready --timeout=80s widget/one -n ${namespace}`);
    try {
      await expectObject(east(), widget, { spec: { size: 2 } });
      await report(east(), widget, ready({ size: 2 }));
      await expectStillWaiting(waiting);
      expect((await read(fleet.hub, widget)).status.observedGeneration).toBe(1);
    } finally {
      await west().agent.start();
    }
    await expectObject(west(), widget, { spec: { size: 2 } });
    await report(west(), widget, ready({ size: 2 }));
    await expectSuccess(waiting);
    await expectObject(fleet.hub, widget, { status: ready({ size: 4 })(2) });
  });

  test('a status change makes no revision and no write to a member', async () => {
    const widget = custom('Widget', { size: 1 });
    await apply(fleet.hub, widget, placement(namespace));
    for (const member of [east(), west()]) await report(member, widget, { size: 1 });
    await expectObject(fleet.hub, widget, { status: { size: 2 } });
    await expectQuiet([fleet.hub, east(), west()], QUIET);

    const writes = await writesDuring([fleet.hub, east(), west()], async () => {
      await report(east(), widget, { size: 5 });
      await expectObject(fleet.hub, widget, { status: { size: 6 } });
      await consistently(async () => expect(await revisionsIn(fleet.hub, namespace)).toBe(1), QUIET);
    });
    expect(writes).toEqual({ 'east: PATCH widgets/status': 1, 'hub: PUT widgets/status': 1 });
  });

  test("a value that the hub's schema refuses gives StatusRejected and one Event, until the schema allows it", async () => {
    const [gadget, app] = [custom('Gadget'), placement(namespace)];
    await apply(fleet.hub, app, gadget);
    for (const member of [east(), west()]) await report(member, gadget, { phase: 'Sideways' });
    await expectObject(fleet.hub, app, { status: { conditions: conditionLike({ reason: 'StatusRejected' }) } });
    await expectQuiet(fleet.hub, QUIET);
    await eventually(async () => {
      const events = await fleet.hub.client.list<AnyObject>(EVENTS, {
        namespace,
        fieldSelector: 'reason=StatusRejected',
      });
      expect(events).toMatchObject([{ count: 1, message: expect.stringContaining('Sideways') }]);
    });

    await apply(fleet.hub, crd('example.com', 'Gadget', { schema: phases('Up', 'Sideways') }));
    await expectObject(fleet.hub, gadget, { status: { phase: 'Sideways' } });
    await eventually(async () =>
      expect(JSON.stringify((await read(fleet.hub, app)).status)).not.toContain('StatusRejected'),
    );
  });

  test('a status that another controller on the hub writes is left alone', async () => {
    const [web, app] = [deployment(namespace), placement(namespace)];
    await apply(fleet.hub, web);
    await kubectl(fleet.hub, [
      'patch',
      'deploy/web',
      '-n',
      namespace,
      '--subresource=status',
      '--field-manager=kube-controller-manager',
      '-p',
      '{"status":{"replicas":9}}',
    ]);
    await apply(fleet.hub, app);
    await expectObject(fleet.hub, app, { status: { conditions: conditionLike({ reason: 'StatusOwnedElsewhere' }) } });
    expect((await read(fleet.hub, web)).status).toEqual({ replicas: 9 });
  });
});

describe('statusReporting', () => {
  test('Mirror copies the one member, None leaves no readiness behind, and toWork keeps the raw status', async () => {
    const widget = custom('Widget', { size: 1 });
    const mirror = { statusReporting: { toOriginal: 'Mirror', toWork: true } };
    await expect(apply(fleet.hub, placement(namespace, 'app', mirror))).rejects.toThrow(/Mirror/);
    const app = placement(namespace, 'app', { ...mirror, clusters: { names: ['east'] } });
    await apply(fleet.hub, app, widget);
    await expectObject(east(), widget);
    await patch(east(), widget, { spec: { local: true } });
    const status = ready({ address: '192.0.2.1' });
    await report(east(), widget, status);
    await eventually(async () => expect((await read(fleet.hub, widget)).status).toEqual(status(1)));
    await eventually(async () =>
      expect(await fleet.hub.client.list(WORKS, { namespace })).toMatchObject([
        { status: { manifests: [{ status: status(2) }] } },
      ]),
    );

    await patch(fleet.hub, app, { spec: { statusReporting: { toOriginal: 'None' } } });
    const left = await expectObject(fleet.hub, widget, {
      status: { conditions: conditionLike({ type: 'Ready', status: 'Unknown' }) },
    });
    await report(east(), widget, ready({ address: '192.0.2.2' }));
    await expectUntilSettled(fleet, async () => expect((await read(fleet.hub, widget)).status).toEqual(left.status));
  });

  test('a kind that the hub does not list gets no status, though its health counts', async () => {
    const [unlisted, app] = [custom('Unlisted'), placement(namespace)];
    await apply(fleet.hub, app, unlisted);
    await report(east(), unlisted, { conditions: [{ type: 'Stalled', status: 'True' }] });
    await expectCondition(fleet.hub, app, 'Available', { status: 'False', reason: 'Unhealthy' });
    expect((await read(fleet.hub, unlisted)).status).toBeUndefined();
  });

  test('a deleted Placement leaves no readiness behind', async () => {
    const [widget, app] = [custom('Widget', { size: 1 }), placement(namespace)];
    await apply(fleet.hub, app, widget);
    for (const member of [east(), west()]) await report(member, widget, ready());
    await expectCondition(fleet.hub, widget, 'Ready');
    await remove(fleet.hub, app);
    await expectGone(fleet.hub, app);
    await expectObject(fleet.hub, widget, {
      status: { conditions: conditionLike({ type: 'Ready', status: 'Unknown' }) },
    });
  });
});

describe('a ResourceInterpreter', () => {
  const divided = (kind: string) =>
    placement(namespace, 'app', { resources: [{ kind }], replicas: { mode: 'Divide' } });

  test('of rules aggregates .state with no subresource, in one revision, and goes quiet', async () => {
    const [database, app] = [custom('Database', { shards: 4 }), divided('Database')];
    await apply(fleet.hub, example('rules.yaml'));
    await expectCondition(fleet.hub, example('rules.yaml'), 'Valid');
    await apply(fleet.hub, database, app);
    for (const member of [east(), west()]) {
      const { generation = 0 } = (await expectObject(member, database, { spec: { shards: 2 } })).metadata;
      const state = { observedGeneration: generation + 1, phase: 'Serving', readyShards: 2, endpoints: [member.name] };
      await patch(member, database, { state });
    }
    await expectObject(fleet.hub, database, {
      state: { phase: 'Serving', readyShards: 4, endpoints: ['east', 'west'] },
    });
    await expectCondition(fleet.hub, app, 'Ready');
    await expectQuiet([fleet.hub, east(), west()], QUIET);
    const { metadata, state } = await read(fleet.hub, database);
    expect(state.observedGeneration).toBe(metadata.generation);
    expect(await revisionsIn(fleet.hub, namespace)).toBe(1);
    expect((await read(east(), database)).state.readyShards).toBe(2);
  });

  test('in Lua takes effect on what is already placed', async () => {
    const template = { spec: { volumes: [{ configMap: { name: 'settings' } }] } };
    const [renderer, app] = [custom('Renderer', { workers: 4, template }), divided('Renderer')];
    await apply(fleet.hub, configMap(namespace), renderer, app);
    await expectObject(east(), renderer);
    await apply(fleet.hub, example('lua.yaml'));
    await expectObject(east(), configMap(namespace));
    for (const member of [east(), west()]) {
      await expectObject(member, renderer, { spec: { workers: 2 } });
      await report(member, renderer, { workers: 2, frames: member.name === 'east' ? 40 : 2 });
    }
    await expectObject(fleet.hub, renderer, { status: { workers: 4, frames: 42, byCluster: 'east=40 west=2' } });
    await expectCondition(fleet.hub, app, 'Ready');
  });

  test('as a webhook answers every operation, and says when it is down', async () => {
    const directory = scratchDirectory('webhook');
    const authority = await createAuthority('webhook', 3_600_000);
    const own = await issueCertificate(authority, {
      commonName: 'queues',
      usages: ['server'],
      hosts: ['127.0.0.1'],
      lifetimeMs: 3_600_000,
    });
    writeFileSync(join(directory, 'tls.crt'), own.certificatePem);
    writeFileSync(join(directory, 'tls.key'), own.keyPem);
    const server = startCommand(process.execPath, [join(ROOT, 'examples/interpreters/webhook/server.ts'), '--port=0'], {
      cwd: directory,
    });
    const [queue, app, interpreter] = [
      custom('Queue', { consumers: 2, settings: 'settings' }),
      divided('Queue'),
      example('webhook/interpreter.yaml'),
    ];
    try {
      const address = await eventually(() => /https:\S+/.exec(server.stdout)?.[0] ?? false);
      interpreter.spec.webhook.clientConfig = { url: `${address}/interpret`, caBundle: btoa(authority.certificatePem) };
      await apply(fleet.hub, interpreter);
      await expectCondition(fleet.hub, interpreter, 'Valid');
      await apply(fleet.hub, configMap(namespace), queue, app);
      await expectObject(west(), configMap(namespace));
      for (const member of [east(), west()]) {
        await expectObject(member, queue, { spec: { consumers: 1 } });
        await report(member, queue, { consumers: 1, backlog: 10, noise: true });
      }
      await eventually(async () =>
        expect((await read(fleet.hub, queue)).status).toEqual({ consumers: 2, backlog: 20 }),
      );
      await expectCondition(fleet.hub, app, 'Ready');
    } finally {
      await server.stop();
    }
    await report(east(), queue, { backlog: 11 });
    await expectCondition(fleet.hub, interpreter, 'Failing', {
      status: 'True',
      message: expect.stringMatching(/Queue .*ECONNREFUSED/),
    });
    await expectObject(fleet.hub, app, { status: { conditions: conditionLike({ reason: 'InterpreterFailed' }) } });
    await remove(fleet.hub, app, interpreter);
  });

  test('that cannot aggregate leaves no readiness behind, and goes quiet', async () => {
    const [widget, app] = [custom('Widget', { size: 1 }), placement(namespace)];
    await apply(fleet.hub, app, widget);
    for (const member of [east(), west()]) await report(member, widget, ready());
    await expectCondition(fleet.hub, widget, 'Ready');
    const broken = interpreterNamed('widgets', {
      target: { apiVersion: 'example.com/v1', kind: 'Widget' },
      lua: { aggregateStatus: 'function AggregateStatus() error("no") end' },
    });
    await apply(fleet.hub, broken);
    await expectCondition(fleet.hub, widget, 'Ready', { status: 'Unknown', reason: 'InterpreterFailed' });
    await expectQuiet(fleet.hub, QUIET);
    await remove(fleet.hub, broken);
    await expectCondition(fleet.hub, widget, 'Ready');
  });

  test('that runs away harms only its own kind, says so, and recovers when mended', async () => {
    const scripted = (body: string) =>
      interpreterNamed('spinners', {
        target: { apiVersion: 'example.com/v1', kind: 'Spinner' },
        lua: { interpretHealth: `function InterpretHealth() ${body} end` },
      });
    await apply(fleet.hub, scripted('return +'));
    await expectCondition(fleet.hub, scripted(''), 'Valid', {
      status: 'False',
      message: expect.stringContaining('lua.interpretHealth: script:1:'),
    });

    const [spinner, widget, app] = [custom('Spinner'), custom('Widget', { size: 1 }), placement(namespace)];
    await apply(fleet.hub, scripted('while true do end'), spinner, widget, app);
    for (const member of [east(), west()]) {
      await report(member, spinner, { turning: true });
      await report(member, widget, ready());
    }
    await expectCondition(fleet.hub, widget, 'Ready');
    await expectCondition(fleet.hub, scripted(''), 'Failing', {
      status: 'True',
      message: expect.stringContaining('more than 1 s'),
    });
    await expectCondition(fleet.hub, app, 'Ready', { status: 'False', reason: 'InterpreterFailed' });

    await apply(fleet.hub, scripted('return true'));
    await expectCondition(fleet.hub, app, 'Ready');
    await expectCondition(fleet.hub, scripted(''), 'Failing', { status: 'False' });
  });
});
