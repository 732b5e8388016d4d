import { readFileSync } from 'node:fs';
import { CLUSTER_PLACEMENTS, MEMBER_CLUSTERS, PLACEMENTS, type MemberCluster } from '@skein/common';
import { CONFIG_MAPS, DEPLOYMENTS, getAt, NAMESPACES, type KubeObject } from '@skein/kube';
import { countWrites, eventually, startFleet, startRegion, totalWrites, type Fleet } from '@skein/sandbox';
import { Command, InvalidArgumentError } from 'commander';
import { parse } from 'yaml';
import { sizeFlag } from '../measure/flags.ts';
import { scrape, sumOf } from '../measure/metrics.ts';
import * as objects from '../measure/objects.ts';
import { count, describeMachine, mebibytes, note, printTable, seconds } from '../measure/output.ts';
import { asUsersRunIt } from '../measure/programs.ts';
import { untilQuiet } from '../measure/quiet.ts';
import { Sightings } from '../measure/sightings.ts';
import { median, range, timeMs } from '../measure/timing.ts';
import { countCpu, peakMiB } from '../measure/usage.ts';
import type { SimulatedAgent } from '../simulated/agent.ts';
import { joinSimulated } from '../simulated/join.ts';

const NAMESPACE = 'app';
const FROM_PARENT = parse(readFileSync(new URL('../../examples/region.yaml', import.meta.url), 'utf8')) as KubeObject;
const PATIENCE = { timeoutMs: 600_000 };

interface Size {
  regions: number;
  /** Of each region. */
  leaves: number;
}

function parseSizes(text: string): Size[] {
  return text.split(',').map((each) => {
    const [, regions, leaves] = /^([1-9]\d?)x([1-9]\d{0,3})$/.exec(each) ?? [];
    if (!regions) throw new InvalidArgumentError('write REGIONSxLEAVES with commas between them, like 1x10,2x100');
    return { regions: Number(regions), leaves: Number(leaves) };
  });
}

const flags = new Command('npm run bench:tiers --')
  .description('Measures a real hub over real regional hubs, whose clusters are simulated.')
  .option('--sizes <list>', 'regions, and the leaves of each', parseSizes, parseSizes('1x10,1x300,3x10'))
  .addOption(sizeFlag('--objects <count>', 'Deployments of the Placement, which also has one ConfigMap', 5))
  .addOption(sizeFlag('--samples <count>', 'changes at each size', 3))
  .parse()
  .opts<{ sizes: Size[]; objects: number; samples: number }>();

/** Starts a region with its leaves, and waits until the top knows that all of them are Ready. */
async function addRegion(
  top: Fleet,
  name: string,
  leaves: number,
  made: { fleets: Fleet[]; agents: SimulatedAgent[] },
): Promise<Fleet> {
  const region = await startRegion(top, { ...asUsersRunIt(undefined), name, members: 0 });
  made.fleets.push(region);
  const clusters = range(leaves).map((index) => ({ name: `simulated-${index}` }));
  made.agents.push(...(await joinSimulated(region, clusters)));
  await region.hub.client.create(CLUSTER_PLACEMENTS, FROM_PARENT);
  await eventually(async () => {
    const ready = (await top.hub.client.get<MemberCluster>(MEMBER_CLUSTERS, { name }))?.status?.leaves?.ready;
    if (ready !== leaves) throw new Error(`${name} has ${ready} Ready leaves`);
  }, PATIENCE);
  return region;
}

/** Places an app on every leaf, and then changes one Deployment several times. The figures are for one change. */
async function measure(top: Fleet, regions: Fleet[], agents: SimulatedAgent[]): Promise<string[]> {
  const { client } = top.hub;
  const planes = [top, ...regions].map(({ hub }) => hub);
  const placements = await Sightings.of(client, PLACEMENTS, (object) =>
    objects.isReady(object) ? Number(getAt(object, '/status/revision')) : 0,
  );
  const untilReady = (revision: number): Promise<void> =>
    placements.all([`${NAMESPACE}/app`], (ready) => ready >= revision);
  const digests = (): (string | undefined)[] =>
    agents.map(({ member }) => member.digestOf(`/${FROM_PARENT.metadata.name}`, `apps/Deployment/${NAMESPACE}/web-0`));
  /** Fails the run if the top is Ready while some leaf has what it had before. */
  const timeChange = async (revision: number, change: () => Promise<unknown>): Promise<number> => {
    const before = digests();
    const tookMs = await timeMs(() => change().then(() => untilReady(revision)));
    if (digests().some((digest, i) => digest === before[i])) throw new Error('the top was Ready before a leaf');
    await untilQuiet(planes);
    return tookMs;
  };

  await client.create(NAMESPACES, objects.namespace(NAMESPACE));
  await client.create(CONFIG_MAPS, {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { namespace: NAMESPACE, name: 'settings' },
  });
  for (const index of range(flags.objects))
    await client.create(DEPLOYMENTS, objects.deployment(NAMESPACE, `web-${index}`));
  const placedMs = await timeChange(1, () => client.create(PLACEMENTS, objects.placement(NAMESPACE, {})));

  const counters = await Promise.all(planes.map((plane) => countWrites(plane.client)));
  const cpu = countCpu({ top: [top.hubProcess], regions: regions.map(({ hubProcess }) => hubProcess) });
  const reports = async (): Promise<number> => sumOf(await scrape(top.hubProcess), 'skein_region_reports_total');
  const reportsBefore = await reports();
  const changeMs: number[] = [];
  for (const sample of range(flags.samples)) {
    const changed = objects.deployment(NAMESPACE, 'web-0', `example.com/app:${sample + 2}`);
    changeMs.push(await timeChange(sample + 2, () => client.apply(DEPLOYMENTS, changed, { force: true })));
  }
  placements.stop();
  const used = cpu();
  const [topWrites = 0, ...regionWrites] = await Promise.all(counters.map(async (since) => totalWrites(await since())));
  const each = (total: number): string => (total / flags.samples).toFixed(1);
  const cpuMs = (name: string): string => `${count(((used[name] ?? 0) * 1000) / flags.samples)} ms`;
  return [
    seconds(placedMs),
    seconds(median(changeMs)),
    each((await reports()) - reportsBefore),
    each(topWrites),
    cpuMs('top'),
    mebibytes(peakMiB(top.hubProcess)),
    each(regionWrites.reduce((sum, writes) => sum + writes, 0)),
    cpuMs('regions'),
  ];
}

const machine = describeMachine();
const rows = [
  [
    'Regions',
    'Leaves',
    'Placed',
    'One change',
    'Top: reports',
    'writes',
    'CPU',
    'peak memory',
    'Regions: writes',
    'CPU',
  ],
];
for (const { regions, leaves } of flags.sizes) {
  const top = await startFleet({ ...asUsersRunIt(undefined), members: 0 });
  const made = { fleets: [] as Fleet[], agents: [] as SimulatedAgent[] };
  try {
    for (const index of range(regions)) await addRegion(top, `region-${index}`, leaves, made);
    rows.push([count(regions), count(regions * leaves), ...(await measure(top, made.fleets, made.agents))]);
    note(rows.at(-1)?.join(' | ') ?? '');
  } finally {
    await Promise.all(made.agents.map((agent) => agent.stop()));
    await Promise.all([top, ...made.fleets].map((fleet) => fleet.stop()));
  }
}
console.log(`\n${machine}\nThe hubs and the streams are real. The leaves are simulated.\n`);
printTable(rows);
