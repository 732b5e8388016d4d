// The long fault run. docs/faults.md says what it does and checks.
import { copyFileSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '@skein/kube';
import type { Fleet } from '@skein/sandbox';
import { kubectl } from '../support/commands.ts';
import { FaultRun, startFaultFleet } from './run.ts';

const USAGE = 'usage: npm run faults -- [--faults 1000] [--seed 1] [--members 3] [--round 200]';
const DEFAULTS = { faults: 1000, seed: 1, members: 3, round: 200 };
const QUIET_MS = 5000;

function readOptions(): typeof DEFAULTS {
  try {
    const options = Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' as const }]));
    const given = Object.entries(parseArgs({ options }).values).map(([name, text]) => {
      if (!/^[1-9]\d{0,8}$/.test(String(text))) throw new Error(`--${name} must be a whole number, 1 or more`);
      return [name, Number(text)];
    });
    return { ...DEFAULTS, ...Object.fromEntries(given) };
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return process.exit(2);
  }
}

/** The fleet's directories go with it. */
async function saveEvidence({ hub, hubs, members }: Fleet, run: FaultRun): Promise<string> {
  const directory = mkdtempSync(join(tmpdir(), 'skein-faults-'));
  copyFileSync(run.traceFile, join(directory, 'trace.log'));
  for (const { name, logFile } of [...hubs, ...members.map(({ agent }) => agent)])
    copyFileSync(logFile, join(directory, `${name.split('/')[0]}-${basename(logFile)}`));
  const { stdout } = await kubectl.try(hub, 'get skein,deployments -A -o yaml', { timeoutMs: 15_000 });
  writeFileSync(join(directory, 'hub.yaml'), stdout);
  return directory;
}

const { faults, seed, members, round } = readOptions();
const fleet = await startFaultFleet(members);
const run = new FaultRun(fleet, seed);
const { ledger, injector } = run;
const seconds = (sinceMs: number): string => `${((Date.now() - sinceMs) / 1000).toFixed(1)} s`;
const startedAt = Date.now();

async function runAll(): Promise<void> {
  await run.populate();
  while (injector.total < faults) {
    await run.disturb(Math.min(injector.total + round, faults));
    const calmAt = Date.now();
    await run.converge();
    const found = `${ledger.violations.length} violations. The last wait: ${run.lastObstacle.slice(0, 100)}`;
    console.log(`${seconds(startedAt)}: ${injector.total} faults, converged in ${seconds(calmAt)}, ${found}`);
  }
  await run.goQuiet(QUIET_MS);
  await run.converge();
}

const interrupted = new Promise((_, reject) => {
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => reject(new Error('the run was interrupted')));
});
await Promise.race([runAll(), interrupted]).catch((error: unknown) => ledger.fail(messageOf(error)));
await run.stop();

for (const counts of [injector.counts, run.changes, Object.entries(ledger.checked)])
  console.log(['', ...[...counts].map(([name, count]) => `${String(count).padStart(6)}  ${name}`)].join('\n'));
console.log(
  `\nseed ${seed}: ${injector.total} faults in ${seconds(startedAt)}, ${ledger.violations.length} violations`,
);
if (ledger.violations.length > 0) {
  console.error([...ledger.violations, `logs and the trace are in ${await saveEvidence(fleet, run)}`].join('\n'));
}
await fleet.stop();
// A run that failed may still be waiting for something.
process.exit(ledger.violations.length > 0 ? 1 : 0);
