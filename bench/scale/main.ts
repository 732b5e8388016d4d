import { sleep } from '@skein/kube';
import { startFleet, totalWrites } from '@skein/sandbox';
import { Command } from 'commander';
import pLimit from 'p-limit';
import { profilesFlag, sizeFlag } from '../measure/flags.ts';
import { count, describeMachine, mebibytes, milliseconds, note, printTable } from '../measure/output.ts';
import { seconds, spread, verdict } from '../measure/output.ts';
import { asUsersRunIt } from '../measure/programs.ts';
import { median, range } from '../measure/timing.ts';
import { peakMiB } from '../measure/usage.ts';
import { Estate, type Sizes } from './estate.ts';
import { restartHub } from './restart.ts';
import { stallOneAgent } from './stalled-agent.ts';

const PLACEMENTS_AT_ONCE = 4;
/** What counts as no slower: medians of a few samples differ by this much from noise alone. */
const NOISE = 1.25;

const command = new Command('npm run bench:scale --')
  .description('Measures a real hub with many agents on real mutual-TLS streams. Their member clusters are simulated.')
  .addOption(sizeFlag('--agents <count>', 'agents, each with a simulated cluster', 1000))
  .addOption(sizeFlag('--placements <count>', 'Placements that exist before anything is measured', 100))
  .addOption(sizeFlag('--clusters <count>', 'clusters of each Placement', 100))
  .addOption(sizeFlag('--objects <count>', 'Deployments of each Placement', 5))
  .addOption(
    sizeFlag('--samples <count>', 'new Placements, and changes in each turn with and without a stalled agent', 5),
  )
  .addOption(sizeFlag('--rest <seconds>', 'how long to count writes at rest', 40))
  .option('--kill', 'restart the hub with SIGKILL instead of SIGTERM')
  .addOption(profilesFlag())
  .parse();
const flags = command.opts<Sizes & { samples: number; rest: number; kill?: true; profiles?: string }>();
if (flags.clusters < 2 || flags.clusters > flags.agents) command.error('error: --clusters must be from 2 to --agents');

async function measure(estate: Estate): Promise<string[][]> {
  const { hubProcess } = estate.fleet;
  const joined = await estate.step('join', () => estate.join());
  const filled = await estate.step('fill', () =>
    pLimit(PLACEMENTS_AT_ONCE).map(range(flags.placements), async () => (await estate.addApp())()),
  );

  const readyMs: number[] = [];
  while (readyMs.length < flags.samples)
    readyMs.push((await estate.step('new Placement', await estate.addApp())).tookMs);
  const slowestMs = Math.max(...readyMs);

  const stall = await stallOneAgent(estate, flags.samples);
  const [stalledMs, readingMs] = [median(stall.stalledMs), median(stall.readingMs)];
  const stallTimes = `${milliseconds(stalledMs)}, against ${milliseconds(readingMs)}`;
  note(`one change while all agents read: ${spread(stall.readingMs)}`);
  note(`  while one does not: ${spread(stall.stalledMs)}`);
  note(`  it catches up in ${milliseconds(median(stall.catchUpMs))}`);

  const firstPeakMiB = peakMiB(hubProcess);
  const restart = await restartHub(estate, flags.kill ? 'kill' : 'stop');
  const atRest = totalWrites((await estate.step('rest', () => sleep(flags.rest * 1000))).writes);
  const hubMiB = Math.max(firstPeakMiB, peakMiB(hubProcess));

  return [
    ['', 'Skein', 'Target', ''],
    [`Join ${count(flags.agents)} simulated clusters`, seconds(joined.tookMs)],
    [`Make ${count(flags.placements)} Placements of ${count(flags.clusters)} clusters`, seconds(filled.tookMs)],
    ['Hub writes for that', count(totalWrites(filled.writes))],
    [
      'A new Placement is Ready: median, slowest',
      `${seconds(median(readyMs))}, ${seconds(slowestMs)}`,
      '3 s or less',
      verdict(slowestMs <= 3000),
    ],
    [
      'One change reaches the others while an agent does not read',
      stallTimes,
      `no slower (${NOISE}×)`,
      verdict(stalledMs <= NOISE * readingMs),
    ],
    ['All in step after a hub restart', seconds(restart.inStepMs), '30 s or less', verdict(restart.inStepMs <= 30_000)],
    [
      'Manifests resent',
      `${count(restart.manifestsResent)} (${count(restart.workBytes)} bytes)`,
      'none',
      verdict(restart.manifestsResent + restart.workBytes === 0),
    ],
    [`Hub writes in ${flags.rest} s at rest`, count(atRest), 'none', verdict(atRest === 0)],
    ['Peak memory of skein-hub', mebibytes(hubMiB), 'under 1,024 MiB', verdict(hubMiB < 1024)],
  ];
}

const machine = describeMachine();
const fleet = await startFleet({ ...asUsersRunIt(flags.profiles), members: 0 });
const estate = await Estate.on(fleet, flags);
try {
  const rows = await measure(estate);
  console.log(`\n${machine}\nThe hub and the streams are real. The member clusters are simulated.\n`);
  printTable(rows);
  await fleet.hubProcess.stop();
} finally {
  await estate.stop();
  await fleet.stop();
}
