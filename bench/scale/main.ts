import { writeFileSync } from 'node:fs';
import { startFleet } from '@skein/sandbox';
import { Command, InvalidArgumentError } from 'commander';
import { profilesFlag, recordWorksFlag, sizeFlag } from '../measure/flags.ts';
import { count, describeMachine, printTable, seconds } from '../measure/output.ts';
import { asUsersRunIt } from '../measure/programs.ts';
import { Estate, type Sizes } from './estate.ts';
import { measureSize, type MeasureOptions } from './measure-size.ts';
import { tableOf, type Results } from './results.ts';

function parseCounts(text: string): number[] {
  if (/^[1-9]\d{0,5}(,[1-9]\d{0,5})*$/.test(text)) return text.split(',').map(Number);
  throw new InvalidArgumentError('write whole numbers from 1 to 999999, with commas between them');
}

/** A tenth of a millisecond or a mebibyte says nothing. */
function rounded(name: string, value: unknown): unknown {
  return typeof value === 'number' && name !== 'writesPerBinding' ? Math.round(value) : value;
}

const command = new Command('npm run bench:scale --')
  .description('Measures a real hub with many agents on real mutual-TLS streams. Their member clusters are simulated.')
  .addOption(sizeFlag('--agents <count>', 'agents, each with a simulated cluster', 1000))
  .option('--placements <counts>', 'the numbers of Placements to measure at, as the hub grows', parseCounts, [100])
  .addOption(sizeFlag('--clusters <count>', 'clusters of each Placement', 100))
  .addOption(sizeFlag('--objects <count>', 'Deployments of each Placement', 5))
  .addOption(
    sizeFlag('--samples <count>', 'new Placements, and changes in each turn with and without a stalled agent', 5),
  )
  .addOption(sizeFlag('--rest <seconds>', 'how long to count writes at rest', 40))
  .option('--kill', 'restart the hub with SIGKILL instead of SIGTERM')
  .option('--no-stall', 'leave out the agent that does not read, which takes two minutes at the last size')
  .option('--results <file>', 'write the results here as JSON, after each size')
  .addOption(recordWorksFlag())
  .addOption(profilesFlag())
  .parse();
const flags = command.opts<
  Sizes & MeasureOptions & { placements: number[]; recordWorks: string; results?: string; profiles?: string }
>();
const { agents, clusters, objects, recordWorks } = flags;
if (clusters < 2 || clusters > agents) command.error('error: --clusters must be from 2 to --agents');
if (flags.placements.some((size, at) => size + flags.samples >= (flags.placements[at + 1] ?? Infinity)))
  command.error('error: each of --placements must exceed the one before by more than --samples');

const machine = describeMachine();
const fleet = await startFleet({
  ...asUsersRunIt(flags.profiles),
  members: 0,
  hubArgs: ['--record-works', recordWorks],
});
const estate = await Estate.on(fleet, flags);
try {
  const { tookMs: joinMs } = await estate.step('join', () => estate.join());
  console.log(`${machine}\nThe hub and the streams are real. The member clusters are simulated.`);
  console.log(`${count(agents)} of them joined in ${seconds(joinMs)}.`);
  const results: Results = { machine, recordWorks, agents, clusters, objects, joinMs, sizes: [] };
  for (const placements of flags.placements) {
    const stall = flags.stall && placements === flags.placements.at(-1);
    const size = await measureSize(estate, placements, { ...flags, stall });
    results.sizes.push(size);
    console.log();
    printTable(tableOf(results, size, stall));
    if (flags.results) writeFileSync(flags.results, `${JSON.stringify(results, rounded, 2)}\n`);
  }
  await estate.leader.stop();
} finally {
  await estate.stop();
  await fleet.stop();
}
