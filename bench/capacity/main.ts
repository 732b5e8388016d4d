import { Command, Option } from 'commander';
import { sizeFlag } from '../measure/flags.ts';
import { describeMachine, printTable } from '../measure/output.ts';
import { measureAccuracy } from './accuracy.ts';
import { measureDecisions } from './decision.ts';
import { measureMemory } from './memory.ts';

const flags = new Command('npm run bench:capacity --')
  .description(
    "Compares the estimate of room with the real scheduler, and measures a decision's time and an agent's memory.",
  )
  .addOption(new Option('--only <part>', 'run one part').choices(['accuracy', 'decision', 'memory']))
  .addOption(sizeFlag('--seed <number>', 'of the random clusters', 1))
  .addOption(sizeFlag('--trials <count>', 'random clusters', 100))
  .addOption(sizeFlag('--clusters <count>', 'clusters in a decision', 1000))
  .addOption(sizeFlag('--nodes <count>', "nodes, for the agent's memory", 1000))
  .addOption(sizeFlag('--pods <count>', 'pods on them', 30_000))
  .parse()
  .opts<{ only?: string; seed: number; trials: number; clusters: number; nodes: number; pods: number }>();

const parts = {
  decision: () => Promise.resolve(measureDecisions(flags.clusters)),
  accuracy: () => measureAccuracy(flags.seed, flags.trials),
  memory: () => measureMemory(flags.nodes, flags.pods),
};

console.log(describeMachine());
for (const [name, measure] of Object.entries(parts)) {
  if ((flags.only ?? name) !== name) continue;
  const rows = await measure();
  console.log();
  printTable(rows);
}
