import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { createAgentProcess } from '@skein/sandbox';
import {
  apply,
  configMap,
  eventually,
  expectObject,
  newNamespace,
  patch,
  placement,
  PROGRAMS,
  read,
  startTestFleet,
  useFleet,
  type Fleet,
} from '../support/index.ts';
import { expectAgentQuiet, expectManifest, place } from './member-state.ts';

const fleet = useFleet({ members: [{ name: 'east', join: false }] });
const east = () => fleet.member('east');
const readiness = async () => (await fetch(`${east().agent.httpUrl}/readyz`)).text();

let other: Fleet;
beforeAll(async () => {
  other = await startTestFleet({ members: 0, hubPlane: { name: 'other-hub', controllers: 'none' } });
});
afterAll(() => other.stop());

test('says what is wrong with each token, and joins as soon as the file has a good one', async () => {
  const good = await fleet.createToken();
  const tokens: [string, RegExp][] = [
    ['not a token', /does not start with "skein1\."/],
    [good.replace(/\.[0-9a-f]{32}\./, `.${'0'.repeat(32)}.`), /refused.*token/],
    [await fleet.createToken({ ttlMs: -5000 }), /expired/],
    [await fleet.createToken({ clusterName: 'west' }), /west/],
    [await other.createToken(), /not for the hub at/],
  ];
  writeFileSync(east().tokenFile, '');
  await east().agent.start();
  for (const [token, cause] of tokens) {
    writeFileSync(east().tokenFile, `${token}\n`);
    await eventually(async () => expect(await readiness()).toMatch(cause));
    await eventually(() => expect(east().agent.log().replaceAll('\\"', '"')).toMatch(cause));
  }
  writeFileSync(east().tokenFile, `${good}\n`);
  await fleet.waitUntilReady('east');
  await eventually(async () => expect(await readiness()).toBe('ok\n'));
  expect(east().agent.log()).not.toContain(good.split('.')[2]);
});

test("a second hub's agent joins through HTTPS_PROXY, and reports a conflict instead of fighting", async () => {
  const tunnels: string[] = [];
  const target = other.hubProcess.grpcAddress;
  const proxy = createServer().on('connect', ({ url = '' }, socket) => {
    tunnels.push(url);
    const upstream = connect(Number(target.split(':')[1]), '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const end of [socket, upstream]) end.on('error', () => {});
    socket.pipe(upstream).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const tokenFile = `${east().tokenFile}-other`;
  writeFileSync(tokenFile, await other.createToken());
  const agent = await createAgentProcess(east(), {
    bundle: PROGRAMS.agent,
    hubAddress: target,
    tokenFile,
    clusterName: 'east',
    args: ['--namespace', 'other-agent'],
    env: { HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`, NO_PROXY: '', no_proxy: '' },
  });
  try {
    await agent.start();
    const namespace = await newNamespace(fleet.hub);
    const settings = configMap(namespace);
    await place(fleet, [settings]);
    const before = await read(east(), settings);
    await apply(other.hub, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
    await apply(
      other.hub,
      configMap(namespace, 'settings', { colour: 'red' }),
      placement(namespace, 'app', { sync: { whenAlreadyExists: 'Adopt' } }),
    );
    await expectManifest(other, settings, { state: 'Conflict', message: expect.stringContaining('another Skein hub') });
    await expectAgentQuiet({ ...east(), agent });
    expect(await read(east(), settings)).toEqual(before);
    expect(new Set(tunnels)).toEqual(new Set([target]));
  } finally {
    await agent.dispose();
    proxy.close();
  }
});

test('an agent pointed at a different hub keeps repairing, and after joining it leaves the objects alone', async () => {
  const settings = configMap(await newNamespace(fleet.hub));
  await place(fleet, [settings]);
  east().agent.args.push('--hub', other.hubProcess.grpcAddress);
  await east().agent.restart();
  await eventually(() => expect(east().agent.log()).toContain('is not the hub that this agent joined'));
  await patch(east(), settings, { data: { colour: 'red' } });
  const before = await expectObject(east(), settings, { data: { colour: 'blue' } });

  writeFileSync(east().tokenFile, await other.createToken({ clusterName: 'east' }));
  await eventually(() => expect(east().agent.log()).toMatch(/this is a different hub[^]*connected to the hub/));
  await expectAgentQuiet(east());
  expect(await read(east(), settings)).toEqual(before);
});
