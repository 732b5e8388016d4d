import { startFleet } from '@skein/sandbox';
import { Command, Option } from 'commander';
import { profilesFlag, sizeFlag } from '../measure/flags.ts';
import { describeMachine, note, printTable } from '../measure/output.ts';
import { asUsersRunIt } from '../measure/programs.ts';
import { byHand, bySkein } from './carriers.ts';
import { timeDelayedLink } from './delayed-link.ts';
import { timeLateTypes } from './late-type.ts';
import { runScenario, SINGLE_KINDS, type Figures, type Sizes } from './scenario.ts';
import { linkRows, resultRows } from './table.ts';

type Side = 'floor' | 'skein';

const command = new Command('npm run bench --')
  .description('Measures Skein on a real hub and three real members, beside a client that does the same by hand.')
  .addOption(sizeFlag('--objects <count>', 'Deployments to place', 1000))
  .addOption(sizeFlag('--samples <count>', 'samples of each single change', 40))
  .addOption(new Option('--only <part>', 'measure one part alone').choices(['floor', 'skein', 'link']))
  .addOption(profilesFlag())
  .parse();
const flags = command.opts<Sizes & { only?: Side | 'link'; profiles?: string }>();
if (flags.objects < SINGLE_KINDS * flags.samples)
  command.error(
    `error: each sample needs an object of its own: --objects must be ${SINGLE_KINDS} times --samples or more`,
  );

/** Each side gets a fleet of its own, so that neither works among the other's objects. */
async function measure(side: Side): Promise<Figures | undefined> {
  if (flags.only && flags.only !== side) return undefined;
  note(`${side}: starting a hub and three members`);
  const fleet = await startFleet({ ...asUsersRunIt(side === 'skein' ? flags.profiles : undefined), members: 3 });
  try {
    const figures = await runScenario(fleet, (side === 'floor' ? byHand : bySkein)(fleet), flags);
    if (side === 'skein') figures.lateTypeMs = Math.max(...(await timeLateTypes(fleet)));
    await Promise.all([fleet.hubProcess, ...fleet.members.map(({ agent }) => agent)].map((program) => program.stop()));
    return figures;
  } finally {
    await fleet.stop();
  }
}

const machine = describeMachine();
const [floor, skein] = [await measure('floor'), await measure('skein')];
const link = flags.only && flags.only !== 'link' ? undefined : await timeDelayedLink(asUsersRunIt(undefined));
console.log(`\n${machine}`);
for (const rows of [(floor ?? skein) && resultRows(flags.objects, floor, skein), link && linkRows(link)]) {
  if (!rows) continue;
  console.log();
  printTable(rows);
}
