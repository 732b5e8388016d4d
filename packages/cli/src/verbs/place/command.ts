import { CLUSTER_PLACEMENTS, describePlacement, parseDnsLabel, PLACEMENTS, type Placement } from '@skein/common';
import { jsonEqual, LAST_APPLIED, nameKey } from '@skein/kube';
import { Option, type Command } from 'commander';
import { placementWords } from '../../fleet/records.ts';
import { connect, type Hub } from '../../shell/connection.ts';
import { invalid } from '../../shell/exit.ts';
import { collect, examples, outputFlag, parsedBy } from '../../shell/flags.ts';
import { note, print, printData, type DataFormat } from '../../shell/output.ts';
import { parseLabels, placementFor, type PlaceOptions } from './placement.ts';
import { subjectOf } from './subject.ts';

function clusterNames(text: string): string[] {
  return text.split(',').map((name) => parseDnsLabel(name.trim()));
}

/** Creates the placement. One that exists is never changed, since a narrower one would take objects off clusters. */
async function create({ client }: Hub, wanted: Placement, dryRun: boolean): Promise<'created' | 'unchanged'> {
  const resource = wanted.metadata.namespace ? PLACEMENTS : CLUSTER_PLACEMENTS;
  const live = await client.get<Placement>(resource, wanted.metadata);
  if (!live) {
    // With this annotation, a later `kubectl apply` can remove what is written here.
    const metadata = { ...wanted.metadata, annotations: { [LAST_APPLIED]: JSON.stringify(wanted) } };
    await client.create(resource, { ...wanted, metadata }, { dryRun });
    return 'created';
  }
  const updated = await client.update(resource, { ...live, spec: wanted.spec }, { dryRun: true });
  if (jsonEqual(updated.spec, live.spec)) return 'unchanged';
  const key = nameKey(wanted.metadata);
  throw invalid(
    `${describePlacement(key)} exists, and says something else: give another --name, or run "kubectl edit ${placementWords(key)}"`,
  );
}

export function registerPlace(program: Command): void {
  program
    .command('place')
    .description('create the Placement or ClusterPlacement for a Helm release, or for some objects')
    .argument('[OBJECT...]', 'such as deploy/web service/web, or namespace/shop for all that is in it')
    .option('--helm-release <NAME>', 'a Helm release of the namespace, which need not be installed yet')
    .option('--all', 'everything in the namespace')
    .option('--name <NAME>', "the Placement's name (default: that of the release, or of the first object)")
    .addOption(
      new Option('--kind <KIND>', 'the kind to create (default: the one that reaches all objects)').choices([
        PLACEMENTS.kind,
        CLUSTER_PLACEMENTS.kind,
      ]),
    )
    .option('--clusters <NAMES>', 'only these clusters, with commas between them', parsedBy(clusterNames))
    .option('--cluster-labels <LABELS>', 'only clusters with these labels, such as env=prod', parsedBy(parseLabels))
    .option('--canary <NAMES>', 'update these clusters first, and wait for an approval', parsedBy(clusterNames))
    .option(
      '--depends-on <PLACEMENT>',
      'a Placement that must be available first, such as db or clusterplacement/cert-manager (repeatable)',
      collect,
    )
    .option('--dry-run', 'create nothing')
    .addOption(outputFlag('yaml', 'json'))
    .addHelpText(
      'after',
      examples({
        'A Helm release on every cluster, with north as the canary': 'place --helm-release shop -n shop --canary north',
        'Two objects on the production clusters': 'place deploy/web service/web --cluster-labels env=prod',
        'Print the YAML, to keep it in git': 'place --helm-release shop --dry-run -o yaml',
      }),
    )
    .action(
      async (words: string[], options: PlaceOptions & { dryRun?: boolean; output?: DataFormat }, command: Command) => {
        const { dryRun = false, output } = options;
        const hub = await connect(command);
        const subject = await subjectOf(hub, words, options);
        const placement = placementFor(subject, hub.namespace, options);
        if (dryRun && output) return printData(placement, output);
        const outcome = await create(hub, placement, dryRun);
        if (output) return printData(placement, output);
        print(`${describePlacement(nameKey(placement.metadata))} ${outcome}${dryRun ? ' (dry run)' : ''}`);
        if (subject.remark && outcome === 'created') note(subject.remark);
      },
    );
}
