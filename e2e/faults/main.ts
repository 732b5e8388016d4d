// The long fault run. docs/faults.md says what it does and checks.
import { copyFileSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '@skein/kube';
import type { Fleet } from '@skein/sandbox';
import { kubectl } from '../support/commands.ts';
import { PROGRAMS } from '../support/paths.ts';
import { buildRelease } from '../upgrade/release.ts';
import { CHECKS } from './checks.ts';
import { FaultRun, RESTORE_SHARE, startFaultFleet } from './run.ts';
import { SCENARIOS } from './scenarios/index.ts';
import { runTiers } from './tiers.ts';

const USAGE = `usage: npm run faults -- [--faults 1000] [--seed 1] [--members 3] [--round 200] [--patience 120]
                        [--scenarios NAME,...] [--release COMMIT] [--record-works all|failing|mixed] [--tiers]`;
const NUMBERS = { faults: 1000, seed: 1, members: 3, round: 200, patience: 120 };
const QUIET_MS = 5000;

function refuse(error: unknown): never {
  console.error(`${messageOf(error)}\n${USAGE}`);
  return process.exit(2);
}

async function readOptions() {
  const names = [...Object.keys(NUMBERS), 'scenarios', 'release', 'record-works'];
  const options = Object.fromEntries(names.map((name) => [name, { type: 'string' as const }]));
  const { tiers, ...texts } = parseArgs({ options: { ...options, tiers: { type: 'boolean' } } }).values;
  const { scenarios: chosen, release, 'record-works': mode, ...given } = texts as Record<string, string | undefined>;
  if (tiers && (chosen ?? release)) throw new Error('--tiers takes no --scenarios or --release');
  const numbers = { ...NUMBERS };
  for (const [name, text = ''] of Object.entries(given)) {
    if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error(`--${name} must be a whole number, 1 or more`);
    Object.assign(numbers, { [name]: Number(text) });
  }
  if (mode !== undefined && !['all', 'failing', 'mixed'].includes(mode))
    throw new Error('--record-works must be all, failing or mixed');
  if (numbers.members < 2) throw new Error('--members must be 2 or more: failover and stages need a second cluster');
  const scenarios = [...new Set(chosen?.split(',') ?? SCENARIOS.map(({ name }) => name))].map((wanted) => {
    const scenario = SCENARIOS.find(({ name }) => name === wanted);
    if (scenario) return scenario;
    throw new Error(`"${wanted}" is not a scenario. These are: ${SCENARIOS.map(({ name }) => name).join(', ')}`);
  });
  return {
    ...numbers,
    scenarios,
    mode,
    tiers,
    programs: release === undefined ? PROGRAMS : await buildRelease(release),
  };
}

/** The fleet's directories go with it. */
async function saveEvidence({ hub, hubs, members }: Fleet, run: FaultRun): Promise<string> {
  const directory = mkdtempSync(join(tmpdir(), 'skein-faults-'));
  copyFileSync(run.traceFile, join(directory, 'trace.log'));
  for (const { name, logFile } of [...hubs, ...members.map(({ agent }) => agent)])
    copyFileSync(logFile, join(directory, `${name.split('/')[0]}-${basename(logFile)}`));
  const { stdout } = await kubectl.try(hub, 'get skein,deployments,jobs -A -o yaml', { timeoutMs: 15_000 });
  writeFileSync(join(directory, 'hub.yaml'), stdout);
  return directory;
}

const { faults, seed, members, round, patience, scenarios, mode, tiers, programs } = await readOptions().catch(refuse);
// With one hub in each mode, every change of leader switches the mode.
const modes = mode === 'mixed' ? ['failing', 'all'] : [mode, mode];
const replicaArgs = modes.map((each) => (each ? ['--record-works', each] : []));
if (tiers)
  process.exit((await runTiers({ faults, seed, members, round, patienceMs: patience * 1000, replicaArgs })) ? 0 : 1);
const fleet = await startFaultFleet(members, programs, replicaArgs);
const run = new FaultRun(fleet, { seed, scenarios, plugin: programs.plugin, patienceMs: patience * 1000 });
const { verdicts, injector } = run;
const seconds = (sinceMs: number): string => `${((Date.now() - sinceMs) / 1000).toFixed(1)} s`;
const startedAt = Date.now();

async function checkpoint(after: string): Promise<boolean> {
  const calmAt = Date.now();
  const converged = await run.converge();
  const outcome = `${converged ? 'converged in' : 'did not converge in'} ${seconds(calmAt)}`;
  const found = `${verdicts.violations.length} violations. The last wait: ${run.lastObstacle.slice(0, 100)}`;
  console.log(`${seconds(startedAt)}: ${injector.total} faults, ${after}, ${outcome}, ${found}`);
  return converged;
}

async function runAll(): Promise<void> {
  await run.populate();
  while (injector.total < faults) {
    const end = Math.min(injector.total + round, faults);
    await run.disturb(end - Math.floor((end - injector.total) * RESTORE_SHARE));
    // What a restore must keep is defined only for a fleet at rest.
    if (!(await checkpoint('scenarios played'))) await injector.strikeUntil(end);
    else await run.restore(end).then(() => checkpoint('hub restored'));
  }
  await run.goQuiet(QUIET_MS);
  await run.converge();
}

const interrupted = new Promise((_, reject) => {
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => reject(new Error('the run was interrupted')));
});
const broke = await Promise.race([runAll(), interrupted]).then(() => undefined, messageOf);
await run.stop();

const column = (value: number | string): string => String(value).padStart(7);
for (const counts of [injector.counts, injector.outages, run.changes, run.episodes])
  console.log(['', ...[...counts].map(([name, count]) => `${column(count)}  ${name}`)].join('\n'));
console.log(`\n${column('cases')}${column('failed')}`);
for (const check of CHECKS)
  console.log(`${column(verdicts.cases.get(check) ?? 0)}${column(verdicts.failures(check).length)}  ${check}`);
const { violations } = verdicts;
console.log(`\nseed ${seed}: ${injector.total} faults in ${seconds(startedAt)}, ${violations.length} violations`);
for (const { at, check, what } of violations) console.error(`${at.toISOString()} ${check}: ${what}`);
if (broke) console.error(`the run ended early: ${broke}`);
const failed = violations.length > 0 || broke !== undefined;
if (failed) console.error(`logs and the trace are in ${await saveEvidence(fleet, run)}`);
await fleet.stop();
// A run that failed may still be waiting for something.
process.exit(failed ? 1 : 0);
