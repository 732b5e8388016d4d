import { sleep } from '@skein/kube';
import { startFleet, totalWrites, type Writes } from '@skein/sandbox';
import { Command } from 'commander';
import pLimit from 'p-limit';
import { profilesFlag, recordWorksFlag, sizeFlag } from '../measure/flags.ts';
import { breakdown, count, describeMachine, mebibytes, milliseconds, note, printTable } from '../measure/output.ts';
import { seconds, spread, verdict } from '../measure/output.ts';
import { asUsersRunIt } from '../measure/programs.ts';
import { median, range } from '../measure/timing.ts';
import { peakMiB } from '../measure/usage.ts';
import { Estate, type Sizes } from './estate.ts';
import { timeFirstView, timeWhy } from './plugin.ts';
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
  .option('--no-stall', 'leave out the agent that does not read, which takes two minutes')
  .addOption(recordWorksFlag())
  .addOption(profilesFlag())
  .parse();
const flags = command.opts<
  Sizes & { samples: number; rest: number; stall: boolean; recordWorks: string; kill?: true; profiles?: string }
>();
if (flags.clusters < 2 || flags.clusters > flags.agents) command.error('error: --clusters must be from 2 to --agents');

function writesOfRecords(writes: Writes): number {
  return totalWrites(
    Object.fromEntries(Object.entries(writes).filter(([key]) => / (placementbindings|works)\b/.test(key))),
  );
}

function timeRow(title: string, tookMs: number, targetSeconds: number): string[] {
  return [title, seconds(tookMs), `${targetSeconds} s or less`, verdict(tookMs <= targetSeconds * 1000)];
}

async function stallRow(estate: Estate): Promise<string[]> {
  const stall = await stallOneAgent(estate, flags.samples);
  const [stalledMs, readingMs] = [median(stall.stalledMs), median(stall.readingMs)];
  note(`one change while all agents read: ${spread(stall.readingMs)}`);
  note(`  while one does not: ${spread(stall.stalledMs)}`);
  note(`  it catches up in ${milliseconds(median(stall.catchUpMs))}`);
  return [
    'One change reaches the others while an agent does not read',
    `${milliseconds(stalledMs)}, against ${milliseconds(readingMs)}`,
    `no slower (${NOISE}×)`,
    verdict(stalledMs <= NOISE * readingMs),
  ];
}

async function measure(estate: Estate): Promise<string[][]> {
  const { hubProcess } = estate.fleet;
  const joined = await estate.step('join', () => estate.join());
  const filled = await estate.step('fill', () =>
    pLimit(PLACEMENTS_AT_ONCE).map(range(flags.placements), async () => (await estate.addApp())()),
  );
  const perBinding = writesOfRecords(filled.writes) / (flags.placements * flags.clusters);

  const readyMs: number[] = [];
  const changeWrites: number[] = [];
  while (readyMs.length < flags.samples) {
    readyMs.push((await estate.step('new Placement', await estate.addApp())).tookMs);
    const { writes } = await estate.step('one change', () => estate.change(estate.apps.at(-1) ?? ''));
    // One of them is the edit itself.
    changeWrites.push(totalWrites(writes) - 1);
  }
  const [slowestMs, mostWrites] = [Math.max(...readyMs), Math.max(...changeWrites)];

  const whyMs = await timeWhy(estate);
  note(`why: ${breakdown(whyMs, seconds)}`);
  const firstViewMs = await timeFirstView(estate);
  const stallRows = flags.stall ? [await stallRow(estate)] : [];

  const peaksMiB = [peakMiB(hubProcess)];
  const restart = await restartHub(estate, flags.kill ? 'kill' : 'stop');
  const atRest = totalWrites((await estate.step('rest', () => sleep(flags.rest * 1000))).writes);
  peaksMiB.push(peakMiB(hubProcess));
  const standby = await estate.fleet.addHub();
  const takeover = await restartHub(estate, flags.kill ? 'kill' : 'stop', standby);
  const hubMiB = Math.max(...peaksMiB, peakMiB(standby));
  const [resent, resentBytes] = [
    restart.manifestsResent + takeover.manifestsResent,
    restart.workBytes + takeover.workBytes,
  ];

  return [
    ['', `--record-works ${flags.recordWorks}`, 'Target', ''],
    [`Join ${count(flags.agents)} simulated clusters`, seconds(joined.tookMs)],
    [`Make ${count(flags.placements)} Placements of ${count(flags.clusters)} clusters`, seconds(filled.tookMs)],
    ['Hub writes for that', count(totalWrites(filled.writes))],
    [
      'Writes of bindings and Works for each new binding',
      perBinding.toFixed(3),
      '2 or fewer',
      verdict(perBinding <= 2),
    ],
    [
      'Hub writes for one change: median, most',
      `${count(median(changeWrites))}, ${count(mostWrites)}`,
      `${count(flags.clusters + 10)} or fewer`,
      verdict(mostWrites <= flags.clusters + 10),
    ],
    [
      'A new Placement is Ready: median, slowest',
      `${seconds(median(readyMs))}, ${seconds(slowestMs)}`,
      '2 s or less',
      verdict(slowestMs <= 2000),
    ],
    timeRow('why: slowest of a Placement, an object and a cluster', Math.max(...Object.values(whyMs)), 2),
    timeRow("The page's first view, without drawing it", firstViewMs, 3),
    ...stallRows,
    timeRow('All in step after a hub restart', restart.inStepMs, 120),
    timeRow('All in step after a standby takes over', takeover.inStepMs, 30),
    [
      'Manifests resent after those',
      `${count(resent)} (${count(resentBytes)} bytes)`,
      'none',
      verdict(resent + resentBytes === 0),
    ],
    [`Hub writes in ${flags.rest} s at rest`, count(atRest), 'none', verdict(atRest === 0)],
    ['Peak memory of skein-hub', mebibytes(hubMiB), '2,048 MiB or less', verdict(hubMiB <= 2048)],
    ['Peak memory of kube-apiserver', mebibytes(peakMiB(estate.fleet.hub.apiServer))],
  ];
}

const machine = describeMachine();
const fleet = await startFleet({
  ...asUsersRunIt(flags.profiles),
  members: 0,
  hubArgs: ['--record-works', flags.recordWorks],
});
const estate = await Estate.on(fleet, flags);
try {
  const rows = await measure(estate);
  console.log(`\n${machine}\nThe hub and the streams are real. The member clusters are simulated.\n`);
  printTable(rows);
  await fleet.hubs.at(-1)?.stop();
} finally {
  await estate.stop();
  await fleet.stop();
}
