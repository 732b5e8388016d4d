import { expect, test } from '@jest/globals';
import { MEMBER_CLUSTERS, parseAddress, PLACEMENT_BINDINGS, WORKS } from '@skein/common';
import { scrape } from '../../bench/measure/metrics.ts';
import { range } from '../../bench/measure/timing.ts';
import { joinSimulated } from '../../bench/simulated/join.ts';
import { apply, deployment, eventually, newNamespace, placement, read, useFleet } from '../support/index.ts';

/** 5 KiB for each cluster. A connected one takes about 40. */
const HEAP_SLACK_BYTES = 1024 * 1024;

const fleet = useFleet({
  members: 0,
  hubPlane: { controllers: 'none' },
  hubEnv: { NODE_OPTIONS: `--expose-gc --import=${new URL('census.js', import.meta.url).href}` },
});

interface Census {
  heapBytes: number;
  sockets: { from: number; to: number }[];
}

async function census() {
  const { hubProcess, hub } = fleet;
  const taken = () => hubProcess.log().match(/^\{"census".*\}\}$/gm) ?? [];
  const earlier = taken().length;
  process.kill(Number(hubProcess.pid), 'SIGUSR2');
  const { heapBytes, sockets }: Census = JSON.parse(await eventually(() => taken()[earlier] ?? false)).census;
  // These differ by which requests happened to lose a race. Their labels come from closed sets.
  const series = [...(await scrape(hubProcess)).keys()].filter(
    (name) =>
      !/^(nodejs_|rest_client_requests_total)|_(retries|errors)_total|result="(error|requeue_after)"/.test(name),
  );
  return {
    heapBytes,
    agentSockets: sockets.filter(({ from }) => from === parseAddress(hubProcess.grpcAddress).port).length,
    apiSockets: sockets.filter(({ to }) => to === hub.port).length,
    series: series.sort(),
  };
}

/** Joins clusters, waits until the Deployment runs on them all, and removes them. Returns the census at the height. */
async function joinAndRemove(prefix: string, count: number, web: ReturnType<typeof deployment>) {
  const { client } = fleet.hub;
  const clusters = range(count).map((index) => ({ name: `${prefix}-${index}` }));
  const agents = await joinSimulated(fleet, clusters);
  try {
    await eventually(async () => expect((await read(fleet.hub, web)).status.readyReplicas).toBe(2 * count));
    const height = await census();
    await Promise.all(clusters.map((cluster) => client.delete(MEMBER_CLUSTERS, cluster)));
    for (const type of [MEMBER_CLUSTERS, PLACEMENT_BINDINGS, WORKS])
      await eventually(async () => (await client.list(type, { metadataOnly: true })).length === 0, { intervalMs: 500 });
    return height;
  } finally {
    await Promise.all(agents.map((agent) => agent.stop()));
  }
}

test('heap, sockets and metric series return to where they began after 200 clusters join and leave', async () => {
  const namespace = await newNamespace(fleet.hub);
  const web = deployment(namespace, 'web', { replicas: 2 });
  await apply(fleet.hub, web);
  await apply(fleet.hub, placement(namespace, 'app', { resources: [{ kind: 'Deployment' }] }));
  // A first round loads the code and registers the metrics that any cluster needs.
  await joinAndRemove('first', 30, web);
  const before = await eventually(async () => {
    const now = await census();
    return now.agentSockets === 0 && now;
  });

  const height = await joinAndRemove('second', 200, web);
  expect(height.agentSockets).toBeGreaterThanOrEqual(200);
  expect(height.heapBytes).toBeGreaterThan(before.heapBytes + 2 * HEAP_SLACK_BYTES);

  await eventually(
    async () => {
      const after = await census();
      expect(after.agentSockets).toBe(0);
      // Connections to the API server are pooled, and their number follows the writes at once, not the clusters.
      expect(after.apiSockets).toBeLessThan(100);
      expect(after.series).toEqual(before.series);
      expect(after.heapBytes).toBeLessThan(before.heapBytes + HEAP_SLACK_BYTES);
    },
    { intervalMs: 1000 },
  );
}, 240_000);
