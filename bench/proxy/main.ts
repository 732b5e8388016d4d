import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { PLACEMENT_BINDINGS, PLACEMENTS, type PlacementSpec } from '@skein/common';
import { CONFIG_MAPS, DEPLOYMENTS, KubeClient, NAMESPACES, PODS, resourcePath, sleep } from '@skein/kube';
import { binaryPath, eventually, startFleet, writeKubeconfig, type Fleet } from '@skein/sandbox';
import { Command } from 'commander';
import { profilesFlag, sizeFlag } from '../measure/flags.ts';
import * as objects from '../measure/objects.ts';
import {
  count,
  cpuBreakdown,
  describeMachine,
  mebibytes,
  note,
  printTable,
  seconds,
  spread,
  verdict,
} from '../measure/output.ts';
import { asUsersRunIt } from '../measure/programs.ts';
import { median, range, sampleMs } from '../measure/timing.ts';
import { countCpu, peakMiB, type Process } from '../measure/usage.ts';
import { joinSimulated } from '../simulated/join.ts';
import { copiesOf, type Sample } from './pods.ts';

const LIST_TARGET_MS = 3000;
const STALL_MS = 10_000;

const flags = new Command('npm run bench:proxy --')
  .description("Measures the API proxy: a list of many clusters' pods, and a log at full speed.")
  .addOption(sizeFlag('--clusters <count>', 'simulated clusters', 100))
  .addOption(sizeFlag('--pods <count>', 'pods on each', 100))
  .addOption(sizeFlag('--log-mib <size>', 'the size of the log', 32))
  .addOption(sizeFlag('--samples <count>', 'samples of each measurement', 5))
  .addOption(profilesFlag())
  .parse()
  .opts<{ clusters: number; pods: number; logMib: number; samples: number; profiles?: string }>();

/** The resident memory that is the process's own, without the files that it maps. */
function ownMiB({ pid }: Process): number {
  return Number(/^RssAnon:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

function kubectlArgs(fleet: Fleet, kubeconfig: string, args: string): string[] {
  return [`--kubeconfig=${kubeconfig}`, `--cache-dir=${join(fleet.hub.directory, 'cache')}`, ...args.split(' ')];
}

async function place({ hub }: Fleet, namespace: string, clusters: PlacementSpec['clusters']): Promise<void> {
  await hub.client.create(NAMESPACES, objects.namespace(namespace));
  const metadata = { namespace, name: 'app' };
  await hub.client.create(CONFIG_MAPS, { apiVersion: 'v1', kind: 'ConfigMap', metadata });
  await hub.client.create(PLACEMENTS, objects.placement(namespace, { clusters }));
}

async function measureLogs(
  fleet: Fleet,
  proxy: { kubeconfig: string; client: KubeClient },
  pod: string,
): Promise<string[][]> {
  const east = fleet.member('east');
  const chunk = Buffer.from(`${'x'.repeat(127)}\n`.repeat(256));
  const chunks = (flags.logMib * 2 ** 20) / chunk.length;
  east.node?.kubelet.handlers.add((_, response) =>
    Boolean(Readable.from(range(chunks).map(() => chunk)).pipe(response)),
  );
  type Way = { kubeconfig: string; client: KubeClient };
  // kubectl writes each line by itself, which may well be its limit. The other reader only counts bytes.
  const readers: Record<string, (way: Way, name: string) => Readable | Promise<Readable>> = {
    kubectl: ({ kubeconfig }, name) =>
      spawn(binaryPath('kubectl'), kubectlArgs(fleet, kubeconfig, `-n logs logs -f ${name}`)).stdout,
    'a bare HTTP client': ({ client }, name) =>
      client.open('GET', resourcePath(PODS, { namespace: 'logs', name }, 'log'), { query: { follow: true } }),
  };
  const idle = ownMiB(east.agent);
  const rows: string[][] = [];
  for (const [reader, open] of Object.entries(readers)) {
    const follow = async (way: Way, name: string): Promise<void> => {
      let bytes = 0;
      await once(
        (await open(way, name)).on('data', ({ length }: Buffer) => (bytes += length)),
        'end',
      );
      if (bytes !== chunks * chunk.length) throw new Error(`the log had ${bytes} bytes`);
    };
    const [direct, proxied] = [[] as number[], [] as number[]];
    for (const _ of range(flags.samples)) {
      direct.push(...(await sampleMs([pod], (name) => follow(east, name))));
      proxied.push(...(await sampleMs([`${pod}.east`], (name) => follow(proxy, name))));
    }
    note(`${reader}, on the member: ${spread(direct)}`);
    note(`${reader}, through the proxy: ${spread(proxied)}`);
    const rate = (samples: number[]): string => `${count(flags.logMib / (median(samples) / 1000))} MiB/s`;
    const ratio = median(direct) / median(proxied);
    const result = `${rate(proxied)} of ${rate(direct)}, ${ratio.toFixed(2)}×`;
    rows.push([`Follow a log with ${reader}`, result, `0.5×: ${verdict(ratio >= 0.5)}`]);
  }

  const programs = [fleet.hubProcess, east.agent];
  const path = resourcePath(PODS, { namespace: 'logs', name: `${pod}.east` }, 'log');
  const unread = await proxy.client.open('GET', path, { query: { follow: true } });
  await sleep(1000);
  const before = programs.map(ownMiB);
  await sleep(STALL_MS);
  const growth = programs.map((each, at) => mebibytes(ownMiB(each) - (before[at] ?? 0)));
  unread.destroy();
  return [
    ...rows,
    [`Growth of the hub and the agent while a reader stalls for ${seconds(STALL_MS)}`, growth.join(' and '), ''],
    [
      "The agent's own memory before any log, and after all",
      `${mebibytes(idle)} and ${mebibytes(ownMiB(east.agent))}`,
      '',
    ],
  ];
}

async function measureList(fleet: Fleet, kubeconfig: string, sample: Sample): Promise<string[][]> {
  const clusters = range(flags.clusters).map((index) => ({ name: `sim-${index}` }));
  const agents = await joinSimulated(fleet, clusters, copiesOf(sample, 'many', flags.pods));
  try {
    await place(fleet, 'many', { selector: { matchLabels: { simulated: 'true' } } });
    await eventually(async () => {
      const bindings = await fleet.hub.client.list(PLACEMENT_BINDINGS, { namespace: 'many' });
      if (bindings.filter((each) => each['status']).length < flags.clusters) throw new Error('not all are bound');
    });
    await sleep(3000);
    const total = flags.clusters * flags.pods;
    const cpu = countCpu({
      hub: [fleet.hubProcess],
      'API server': [fleet.hub.apiServer],
      'simulated agents': [process],
    });
    const samples = await sampleMs(range(flags.samples + 1), async () => {
      const args = kubectlArgs(fleet, kubeconfig, '-n many get pods --no-headers');
      const { stdout, stderr } = await promisify(execFile)(binaryPath('kubectl'), args, { maxBuffer: 2 ** 30 });
      if (stdout.split('\n').length !== total + 1) throw new Error(`pods are missing: ${stderr}`);
    });
    note(`CPU for ${samples.length} lists, without kubectl's: ${cpuBreakdown(cpu())}`);
    const client = await KubeClient.connect({ kubeconfig, fieldManager: 'bench' });
    const whole = await sampleMs(range(flags.samples), async () => {
      const { items } = await client.request<{ items: unknown[] }>('GET', resourcePath(PODS, { namespace: 'many' }));
      if (items.length !== total) throw new Error('pods are missing');
    });
    client.close();
    const [cold = NaN, ...warm] = samples;
    note(`lists of pods of ${count(JSON.stringify(sample.object).length)} bytes: ${spread(warm)}`);
    const target = (ms: number): string => `${seconds(LIST_TARGET_MS)}: ${verdict(ms <= LIST_TARGET_MS)}`;
    return [
      [`kubectl lists ${count(total)} pods on ${flags.clusters} clusters, the first time`, seconds(cold), target(cold)],
      ['The same again, median', seconds(median(warm)), target(median(warm))],
      ['The whole objects in one answer, median', seconds(median(whole)), target(median(whole))],
      ['Peak memory of the hub', mebibytes(peakMiB(fleet.hubProcess)), ''],
    ];
  } finally {
    await Promise.all(agents.map((agent) => agent.stop()));
  }
}

const machine = describeMachine();
const fleet = await startFleet({
  ...asUsersRunIt(flags.profiles),
  apiProxy: true,
  members: [{ name: 'east', controllers: 'workloads', agentArgs: ['--pod-access', 'logs'] }],
});
try {
  const kubeconfig = writeKubeconfig(join(fleet.hub.directory, 'proxy'), [await fleet.throughProxy()]);
  const client = await KubeClient.connect({ kubeconfig, fieldManager: 'bench' });
  await place(fleet, 'logs', { names: ['east'] });
  await fleet.hub.client.create(DEPLOYMENTS, objects.deployment('logs', 'web'));
  const sample = await eventually(async () => {
    const options = { accept: 'application/json;as=Table;g=meta.k8s.io;v=v1', query: { includeObject: 'Object' } };
    type Table = { rows: Sample[] };
    const { rows } = await fleet
      .member('east')
      .client.request<Table>('GET', resourcePath(PODS, { namespace: 'logs' }), options);
    if (!rows[0]?.cells.includes('Running')) throw new Error('no pod runs yet');
    delete rows[0].object.metadata.managedFields;
    return rows[0];
  });
  note('a real member runs a pod');
  const logs = await measureLogs(fleet, { kubeconfig, client }, sample.object.metadata.name);
  const list = await measureList(fleet, kubeconfig, sample);
  console.log(machine);
  printTable([['', 'Result', 'Target'], ...list, ...logs]);
  client.close();
  if (flags.profiles) await Promise.all([fleet.hubProcess.stop(), fleet.member('east').agent.stop()]);
} finally {
  await fleet.stop();
}
