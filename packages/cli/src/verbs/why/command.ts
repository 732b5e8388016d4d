import { counted } from '@skein/common';
import type { Command } from 'commander';
import { freshnessWarning } from '../../fleet/freshness.ts';
import { readFreshness } from '../../fleet/leader.ts';
import { directReader } from '../../fleet/reader.ts';
import { ifPermitted, readMember } from '../../fleet/records.ts';
import { greyedIfOld } from '../../fleet/severity.ts';
import { resolveTarget } from '../../fleet/target.ts';
import { connect } from '../../shell/connection.ts';
import { clusterFlag, examples, outputFlag } from '../../shell/flags.ts';
import { print, printData, printLines, warn, type DataFormat } from '../../shell/output.ts';
import { explain } from './explain.ts';
import { LastLines } from './last-lines.ts';
import { findingLines } from './lines.ts';

const MOST_FINDINGS = 12;

export function registerWhy(program: Command): void {
  program
    .command('why')
    .description('name the first link that fails between the hub and each cluster')
    .argument('<OBJECT...>', 'such as deploy/web, placement/web or cluster/east')
    .addOption(clusterFlag('ask about this cluster only'))
    .addOption(outputFlag('json', 'yaml'))
    .addHelpText(
      'after',
      examples({
        'Why a Deployment is not ready': 'why deploy/web -n shop',
        'Why it is not on west': 'why deploy/web -n shop --cluster-name west',
      }),
    )
    .action(
      async (
        words: string[],
        { clusterName, output }: { clusterName?: string; output?: DataFormat },
        command: Command,
      ) => {
        const hub = await connect(command);
        const reader = directReader(hub.client);
        const target = await resolveTarget(hub, words);
        if (clusterName) await readMember(reader, clusterName).catch(ifPermitted);
        const [findings, freshness] = await Promise.all([
          explain(reader, target, clusterName),
          readFreshness(hub.client),
        ]);
        const lastLines = new LastLines(hub.client);
        await lastLines.addTo(findings);
        lastLines.close();
        const warning = freshnessWarning(freshness);
        if (warning) warn(warning);
        if (output) return printData({ findings, freshness }, output);
        printLines(greyedIfOld(findings.slice(0, MOST_FINDINGS).flatMap(findingLines), freshness));
        const more = findings.length - MOST_FINDINGS;
        if (more > 0)
          print(
            `… and ${counted(more, 'more finding')}. Ask about one cluster with --cluster-name, or for all with -o json.`,
          );
      },
    );
}
