import { sleep } from '@skein/kube';
import { startFleet } from '@skein/sandbox';
import { Command } from 'commander';
import { recordWorksFlag, sizeFlag } from '../measure/flags.ts';
import { etcdSizes, MIB, scrape, sumOf } from '../measure/metrics.ts';
import { count, describeMachine, note, printTable, verdict } from '../measure/output.ts';
import { asUsersRunIt } from '../measure/programs.ts';
import { range } from '../measure/timing.ts';
import { residentMiB } from '../measure/usage.ts';
import { Estate, type Sizes } from './estate.ts';

/** What counts as level: the peak of the last third is at most this many times that of the middle third. */
const LEVEL = 1.1;
const SAMPLES = 30;

const command = new Command('npm run bench:soak --')
  .description("Edits objects every second, and follows etcd's size and the hub's memory. The clusters are simulated.")
  .addOption(sizeFlag('--seconds <count>', 'how long to edit', 3600))
  .addOption(sizeFlag('--agents <count>', 'agents, each with a simulated cluster', 100))
  .addOption(sizeFlag('--placements <count>', 'Placements', 10))
  .addOption(sizeFlag('--clusters <count>', 'clusters of each Placement', 10))
  .addOption(sizeFlag('--objects <count>', 'Deployments of each Placement', 5))
  .addOption(sizeFlag('--edited <count>', 'Placements in which one Deployment is edited every second', 3))
  .option('--shard-grace <duration>', "the hub's flag; stored content grows for this long", '10m')
  .addOption(recordWorksFlag())
  .parse();
const flags = command.opts<
  Sizes & { placements: number; seconds: number; edited: number; shardGrace: string; recordWorks: string }
>();
if (flags.clusters > flags.agents) command.error('error: --clusters must not be more than --agents');
if (flags.edited > flags.placements) command.error('error: --edited must not be more than --placements');
if (flags.seconds < SAMPLES) command.error(`error: --seconds must be ${SAMPLES} or more`);

/** By title, in MiB. */
async function sample({ fleet: { hub, hubProcess } }: Estate): Promise<Record<string, number>> {
  const [etcd, ofHub] = await Promise.all([etcdSizes(hub), scrape(hubProcess)]);
  return {
    "etcd's file": etcd.fileMiB,
    'In use of it': etcd.inUseMiB,
    'Stored revisions': sumOf(ofHub, 'skein_stored_bytes') / MIB,
    "The hub's memory": residentMiB(hubProcess),
    'Its heap': sumOf(ofHub, 'nodejs_heap_size_used_bytes') / MIB,
  };
}

async function soak(estate: Estate): Promise<void> {
  await estate.join();
  for (const _ of range(flags.placements)) await (await estate.addApp())();
  const edited = estate.apps.slice(0, flags.edited);
  const samples: { second: number; sizes: Record<string, number> }[] = [];
  const startedAt = performance.now();
  for (let second = 1; second <= flags.seconds; second++) {
    await Promise.all(edited.map((namespace) => estate.edit(namespace)));
    await sleep(Math.max(0, startedAt + second * 1000 - performance.now()));
    if (second < ((samples.length + 1) * flags.seconds) / SAMPLES) continue;
    const sizes = await sample(estate);
    samples.push({ second: (performance.now() - startedAt) / 1000, sizes });
    note(
      Object.entries(sizes)
        .map(([title, size]) => `${title} ${size.toFixed(1)} MiB`)
        .join(', '),
    );
  }
  // A hub that had stopped working would be level too.
  await Promise.all(edited.map((namespace) => estate.change(namespace)));

  const titles = Object.keys(samples[0]?.sizes ?? {});
  const peak = (title: string, third: number): number =>
    Math.max(
      ...samples.slice((third * SAMPLES) / 3, ((third + 1) * SAMPLES) / 3).map(({ sizes }) => sizes[title] ?? 0),
    );
  const ratios = titles.map((title) => peak(title, 2) / peak(title, 1));
  printTable([
    ['Seconds', ...titles.map((title) => `${title}, MiB`)],
    ...samples.map(({ second, sizes }) => [count(second), ...Object.values(sizes).map((size) => size.toFixed(1))]),
    [
      `Last third over middle third, ${LEVEL} or less`,
      ...ratios.map((ratio) => `${ratio.toFixed(2)}, ${verdict(ratio <= LEVEL)}`),
    ],
  ]);
}

console.log(`${describeMachine()}\n`);
const hubArgs = ['--record-works', flags.recordWorks, '--shard-grace', flags.shardGrace];
const fleet = await startFleet({ ...asUsersRunIt(undefined), members: 0, hubArgs });
const estate = await Estate.on(fleet, flags);
try {
  await soak(estate);
} finally {
  await estate.stop();
  await fleet.stop();
}
