// How long changes stop when the leading hub goes, with the default lease, and what members write meanwhile.
import { fileURLToPath } from 'node:url';
import { API_VERSION, PLACEMENTS } from '@skein/common';
import { CONFIG_MAPS, ensureNamespace, getAt, sleep, type KubeObject } from '@skein/kube';
import { countWrites, eventually, startFleet, type HubProcess } from '@skein/sandbox';

const OBJECTS = 200;
const ROUNDS = 3;
const namespace = 'bench';

const bundle = (name: string): string => fileURLToPath(new URL(`../dist/skein-${name}.js`, import.meta.url));
const fleet = await startFleet({
  programs: { hub: bundle('hub'), agent: bundle('agent') },
  members: 2,
  hubPlane: { controllers: 'none' },
  proxied: true,
});

function configMap(name: string, value: string): KubeObject {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name }, data: { value } };
}

async function sendChange(): Promise<void> {
  const value = `${Date.now()}`;
  const { metadata } = await fleet.hub.client.apply(CONFIG_MAPS, configMap('changing', value));
  for (const { client } of fleet.members)
    await eventually(async () => getAt(await client.get(CONFIG_MAPS, metadata), '/data/value') === value, {
      intervalMs: 20,
    });
}

/** Agents stay connected to the leader; as behind a load balancer, their next connection goes to the standby. */
async function measure(leader: HubProcess, standby: HubProcess, how: 'kill' | 'stop'): Promise<string> {
  await standby.start();
  for (const { link } of fleet.members) if (link) link.target = standby.grpcAddress;
  await sleep(3000);
  const counters = await Promise.all(fleet.members.map(({ client }) => countWrites(client)));
  const startedAt = performance.now();
  await leader[how]();
  await sendChange();
  const seconds = (performance.now() - startedAt) / 1000;
  await sleep(1000);
  const writes = await Promise.all(counters.map((since) => since()));
  return `${how === 'kill' ? 'SIGKILL' : 'SIGTERM'}: ${seconds.toFixed(2)} s; member writes ${JSON.stringify(writes)}`;
}

try {
  const { client } = fleet.hub;
  await ensureNamespace(client, namespace);
  for (let i = 0; i < OBJECTS; i++) await client.create(CONFIG_MAPS, configMap(`steady-${i}`, 'same'));
  await client.create(PLACEMENTS, { apiVersion: API_VERSION, kind: 'Placement', metadata: { namespace, name: 'all' } });
  await sendChange();
  let [leader, standby] = [fleet.hubProcess, await fleet.addHub()];
  for (let round = 0; round < ROUNDS; round++) {
    for (const how of ['stop', 'kill'] as const) {
      console.log(await measure(leader, standby, how));
      [leader, standby] = [standby, leader];
    }
  }
} finally {
  await fleet.stop();
}
