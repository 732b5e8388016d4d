// How an agent reaches the hub: a proxy between them, a long round trip, and the addresses that the hub listens on.
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { MembershipService, parseAddress } from '@skein/common';
import { createAgentProcess } from '@skein/sandbox';
import { place } from '../agent/member-state.ts';
import { Caller, closeCallers, enrol } from '../operate/caller.ts';
import {
  apply,
  configMap,
  eventually,
  expectObject,
  newNamespace,
  PROGRAMS,
  TcpProxy,
  useFleet,
} from '../support/index.ts';
import { startProxy, stopStandIns } from './stand-ins.ts';

const fleet = useFleet({ members: [{ name: 'east', join: false }] });
const east = () => fleet.member('east');
/** Eight times HTTP/2's own window. */
const UNANSWERED_BYTES = 512 * 1024;
const largeText = () => randomBytes(700_000).toString('base64');

afterAll(() => {
  closeCallers();
  stopStandIns();
});

test('an agent goes through an https or SOCKS proxy, and never around one that it cannot use', async () => {
  const [secure, socks] = [await startProxy('https'), await startProxy('socks5')];
  const SSL_CERT_FILE = join(east().directory, 'proxy-ca.crt');
  writeFileSync(SSL_CERT_FILE, secure.caPem);
  const link = east().link!;
  const behind = link.address.replace('127.0.0.1', 'hub.test');

  async function withAgent(hubAddress: string, env: NodeJS.ProcessEnv, expected: RegExp): Promise<void> {
    const { tokenFile, name: clusterName } = east();
    const options = { bundle: PROGRAMS.agent, hubAddress, tokenFile, clusterName };
    const agent = await createAgentProcess(east(), { ...options, env: { NO_PROXY: '', no_proxy: '', ...env } });
    try {
      await agent.start();
      await eventually(() => expect(agent.log()).toMatch(expected));
      expect(agent.log()).not.toContain('word');
    } finally {
      await agent.dispose();
    }
  }

  await withAgent(link.address, { HTTPS_PROXY: secure.url }, /the proxy at .* opened no tunnel: unable to verify/);
  await withAgent(link.address, { HTTPS_PROXY: 'ftp://me:password@127.0.0.1' }, /HTTPS_PROXY is not a proxy's URL/);
  expect(link.seen.connections).toBe(0);
  await withAgent(behind, { HTTPS_PROXY: secure.url, SSL_CERT_FILE }, /joined the hub[^]*connected to the hub/);
  await withAgent(behind, { HTTPS_PROXY: socks.url }, /connected to the hub/);
  await withAgent(behind, { HTTPS_PROXY: secure.url }, /the proxy at .*no connection to the hub; retrying/);
  expect([new Set(secure.tunnels), socks.tunnels]).toEqual([new Set([behind]), [behind]]);
});

test('the hub sends a large message without waiting for the agent at each 64 KiB', async () => {
  const { agent, link } = east();
  await agent.start();
  const namespace = await newNamespace(fleet.hub);
  await place(fleet, [configMap(namespace)]);
  const large = configMap(namespace, 'large', { text: largeText() });
  const before = link!.seen.bytesFromTarget;
  agent.pause();
  try {
    await apply(fleet.hub, large);
    await eventually(() => expect(link!.seen.bytesFromTarget - before).toBeGreaterThan(UNANSWERED_BYTES));
  } finally {
    agent.resume();
  }
  await expectObject(east(), large);
});

test('so does an agent, without waiting for the hub', async () => {
  const link = await TcpProxy.start(fleet.hubProcess.grpcAddress);
  const { certificate } = await enrol(fleet, 'talker');
  const stream = (await Caller.to(fleet, certificate, link.address)).sync();
  await stream.next('welcome');
  fleet.hubProcess.pause();
  try {
    stream.send({ case: 'cluster', value: { kubernetesVersion: largeText() } });
    await eventually(() => expect(link.seen.bytesToTarget).toBeGreaterThan(UNANSWERED_BYTES));
  } finally {
    fleet.hubProcess.resume();
    await link.stop();
  }
});

test(':PORT listens on IPv4 and on IPv6', async () => {
  const { hubProcess } = fleet;
  const [grpcPort, httpPort] = [parseAddress(hubProcess.grpcAddress).port, new URL(hubProcess.httpUrl).port];
  await hubProcess.stop();
  hubProcess.args.push(`--grpc-listen=:${grpcPort}`, `--http-listen=:${httpPort}`);
  await hubProcess.start();
  // A machine without IPv6 shows instead that the hub starts there too.
  const hasIPv6 = Object.values(networkInterfaces()).some((all) => all?.some(({ address }) => address === '::1'));
  for (const host of hasIPv6 ? ['127.0.0.1', '[::1]'] : ['127.0.0.1']) {
    expect(await (await fetch(`http://${host}:${httpPort}/healthz`)).text()).toBe('ok\n');
    const caller = await Caller.to(fleet, undefined, `${host}:${grpcPort}`);
    expect((await caller.unary(MembershipService.method.getTrust, {})).caPems).toHaveLength(1);
  }
});
