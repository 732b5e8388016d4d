import { counted } from '@skein/common';
import { groupOf } from '@skein/kube';
import type { Command } from 'commander';
import { freshnessWarning } from '../../fleet/freshness.ts';
import { readFreshness } from '../../fleet/leader.ts';
import { checkLeaf, clusterPath } from '../../fleet/leaf-name.ts';
import { directReader } from '../../fleet/reader.ts';
import { ifPermitted, readMember } from '../../fleet/records.ts';
import { greyedIfOld } from '../../fleet/severity.ts';
import { resolveTarget, type Target } from '../../fleet/target.ts';
import { connect } from '../../shell/connection.ts';
import { examples, leafFlag, outputFlag } from '../../shell/flags.ts';
import { print, printData, printLines, warn, type DataFormat } from '../../shell/output.ts';
import { explain } from './explain.ts';
import { LastLines } from './last-lines.ts';
import { narrowToLeaf } from './leaf.ts';
import { findingLines } from './lines.ts';

const MOST_FINDINGS = 12;

/** The same question for a region's hub, which has the parent's objects but not its Placements. */
function inRegion(target: Target, leaf: string): string {
  if (target.type !== 'object') return `cluster/${leaf}`;
  const { resource, at } = target;
  const type = [resource.plural, groupOf(resource.apiVersion)].filter(Boolean).join('.');
  return `${type}/${at.name}${at.namespace ? ` -n ${at.namespace}` : ''} --cluster-name ${leaf}`;
}

export function registerWhy(program: Command): void {
  program
    .command('why')
    .description('name the first step that fails between the hub and each cluster')
    .argument('<OBJECT...>', 'such as deploy/web, placement/web or cluster/east')
    .addOption(leafFlag('ask about this cluster only'))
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
        const path = clusterName ? clusterPath(clusterName) : undefined;
        if (path) checkLeaf(path, await readMember(reader, path.member).catch(ifPermitted));
        const [found, freshness] = await Promise.all([
          explain(reader, target, path?.member),
          readFreshness(hub.client),
        ]);
        const findings = path?.leaf ? narrowToLeaf(found, path.member, path.leaf, inRegion(target, path.leaf)) : found;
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
