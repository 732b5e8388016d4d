import { CLUSTER_NAME_PATTERN, compareText, describeObject } from '@skein/common';
import type { Command } from 'commander';
import { readFleet } from '../../fleet/fleet-view.ts';
import { FreshnessPoll } from '../../fleet/freshness-poll.ts';
import { freshnessWarning, type Freshness } from '../../fleet/freshness.ts';
import { readFreshness } from '../../fleet/leader.ts';
import { readObjectViews } from '../../fleet/placed-object.ts';
import { byName, placementView } from '../../fleet/placement-view.ts';
import { directReader, LiveReader, type Reader } from '../../fleet/reader.ts';
import {
  ifPermitted,
  noSuchCluster,
  readBindings,
  readMembers,
  readPlacement,
  type Scope,
} from '../../fleet/records.ts';
import { bySeverity, greyedIfOld } from '../../fleet/severity.ts';
import { resolveTarget, type Target } from '../../fleet/target.ts';
import { connect } from '../../shell/connection.ts';
import { invalid } from '../../shell/exit.ts';
import { allNamespacesFlag, examples, outputFlag, selectorFlag } from '../../shell/flags.ts';
import { formatData, printData, printLines, warn } from '../../shell/output.ts';
import { Screen } from '../../shell/screen.ts';
import type { Line } from '../../shell/table.ts';
import { paint } from '../../shell/terminal.ts';
import { clusterLines, fleetLines, objectLines, placementLines, type Layout } from './tables.ts';

interface Options {
  allNamespaces?: boolean;
  selector?: string;
  watch?: boolean;
  all?: boolean;
  output?: 'json' | 'yaml' | 'wide';
}

interface Look {
  data: object;
  lines: Line[];
  warnings: string[];
}

export function registerStatus(program: Command): void {
  program
    .command('status')
    .description('show the fleet, a Placement, a cluster or one object, problems first')
    .argument('[OBJECT...]', 'such as deploy/web, placement/web or cluster/east')
    .addOption(allNamespacesFlag())
    .addOption(selectorFlag())
    .option('-w, --watch', 'keep the view up to date until interrupted')
    .option('--all', 'list every row of a long table')
    .addOption(outputFlag('json', 'yaml', 'wide'))
    .addHelpText(
      'after',
      examples({
        'The whole fleet': 'status -A',
        'A Placement on each of its clusters, live': 'status placement/web -n shop -w',
        'One object on each of its clusters': 'status deploy/web -n shop',
      }),
    )
    .action(status);
}

async function status(words: string[], options: Options, command: Command): Promise<void> {
  const hub = await connect(command);
  const target = words.length > 0 ? await resolveTarget(hub, words) : undefined;
  if (target && target.type !== 'cluster' && (options.allNamespaces || options.selector)) {
    throw invalid('-A and -l choose among Placements, so they do not go with a named object');
  }
  const scope = { namespace: options.allNamespaces ? undefined : hub.namespace, labelSelector: options.selector };
  const layout = { wide: options.output === 'wide', all: options.all };
  const format = options.output === 'wide' ? undefined : options.output;

  const lookAt = async (reader: Reader, freshness: Freshness): Promise<Look> =>
    withFreshness(await look(reader, target, scope, { ...layout, old: freshness.state === 'Old' }), freshness);

  if (!options.watch) {
    const { data, lines, warnings } = await lookAt(directReader(hub.client), await readFreshness(hub.client));
    warnings.forEach(warn);
    return format ? printData(data, format) : printLines(lines);
  }

  const reader = new LiveReader(hub.client);
  const screen = new Screen(process.stdout);
  let poll: FreshnessPoll | undefined;
  let last: { text: string; warnings: string[] } | undefined;
  for await (const _ of reader.looks()) {
    poll ??= await FreshnessPoll.start(hub.client, reader);
    const redraws = screen.redraws && !format;
    // A pipe gets a new frame only when the data changes, not each time that an age ticks.
    const { data, lines, warnings } = await lookAt(reader, redraws ? poll.current : poll.lastChange);
    if (redraws) {
      screen.show([...warnings.map((warning): Line => [paint('busy', warning)]), ...lines]);
      continue;
    }
    const text = formatData(data, format ?? 'json');
    warnings.filter((warning) => !last?.warnings.includes(warning)).forEach(warn);
    if (text !== last?.text && format) process.stdout.write(format === 'yaml' ? `---\n${text}` : text);
    else if (text !== last?.text) screen.show(lines);
    last = { text, warnings };
  }
}

function withFreshness({ data, lines, warnings: others }: Look, freshness: Freshness): Look {
  const warning = freshnessWarning(freshness);
  const warnings = warning ? [warning, ...others] : others;
  return { data: { ...data, warnings, freshness }, lines: greyedIfOld(lines, freshness), warnings };
}

async function look(reader: Reader, target: Target | undefined, scope: Scope, layout: Layout): Promise<Look> {
  if (!target) {
    const fleet = await readFleet(reader, scope);
    return { data: fleet, lines: fleetLines(fleet, layout), warnings: [...fleet.warnings] };
  }
  if (target.type === 'cluster') return lookAtCluster(reader, target.name, scope, layout);
  if (target.type === 'placement') {
    const [placement, bindings, members] = await Promise.all([
      readPlacement(reader, target.key),
      readBindings(reader, target.key),
      readMembers(reader),
    ]);
    const view = placementView(placement, bindings, byName(members));
    return { data: view, lines: placementLines(view, layout), warnings: [] };
  }
  const rows = (await readObjectViews(reader, target)).sort(
    (a, b) => bySeverity(a, b) || compareText(a.cluster, b.cluster),
  );
  const object = describeObject(target.key);
  const nowhere = `${object} is on no cluster. "kubectl skein why" tells why not.`;
  return {
    data: { object, clusters: rows },
    lines: rows.length > 0 ? objectLines(rows, layout) : [[nowhere]],
    warnings: [],
  };
}

async function lookAtCluster(reader: Reader, name: string, scope: Scope, layout: Layout): Promise<Look> {
  // Text that is no cluster's name must not get into a selector.
  const cluster = CLUSTER_NAME_PATTERN.test(name) ? name : undefined;
  // A cluster belongs to no namespace, so all are shown to whoever may see them.
  const whole = await readFleet(reader, { ...scope, namespace: undefined, cluster }).catch(ifPermitted);
  const fleet = whole ?? (await readFleet(reader, { ...scope, cluster }));
  const clusters = fleet.clusters.filter((each) => each.name === name);
  if (clusters.length === 0)
    throw whole ? noSuchCluster(name) : invalid(`no Placement that you may read uses a cluster "${name}"`);
  const placements = fleet.placements
    .map((placement) => ({ ...placement, clusters: placement.clusters.filter((each) => each.cluster === name) }))
    .filter((placement) => placement.clusters.length > 0);
  const data = { ...fleet, clusters, placements };
  return { data, lines: clusterLines(data, layout), warnings: [...fleet.warnings] };
}
