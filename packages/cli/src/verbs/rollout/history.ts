import { describeObject, describePlacement, listSome, SkeinError, type ResourceSnapshot } from '@skein/common';
import { asBound, sentSnapshot } from '@skein/hub';
import { jsonEqual } from '@skein/kube';
import { directReader } from '../../fleet/reader.ts';
import { ifPermitted, readBindings, readPlacement, readSnapshots } from '../../fleet/records.ts';
import { Shards } from '../../fleet/shards.ts';
import type { Hub } from '../../shell/connection.ts';
import { note, printData, printTable } from '../../shell/output.ts';
import { age } from '../../shell/table.ts';

function describeRelease({
  version,
  rollbackTo,
  uninstalled,
}: NonNullable<ResourceSnapshot['spec']['release']>): string {
  if (uninstalled) return 'Helm uninstall';
  return `Helm revision ${version}${rollbackTo ? ` (back to ${rollbackTo})` : ''}`;
}

/** What a revision changed, as far as the user may read it and it is still stored. */
export async function changesOf(
  shards: Shards,
  snapshot: ResourceSnapshot,
  previous: ResourceSnapshot | undefined,
): Promise<string[]> {
  const { undoneTo, revision, overrides, release } = snapshot.spec;
  const { rollback } = snapshot.spec;
  if (undoneTo && rollback) return [`rolled back to revision ${undoneTo} (${rollback.reason})`];
  if (undoneTo) return [`back to revision ${undoneTo}`];
  const helm = release && !jsonEqual(release, previous?.spec.release) ? [describeRelease(release)] : [];
  if (previous?.spec.revision !== revision - 1) return helm;
  const objects = await shards
    .changes(previous, snapshot)
    .catch((error: unknown) => (error instanceof SkeinError ? undefined : ifPermitted(error)));
  return [
    ...helm,
    ...Object.entries(objects ?? {}).flatMap(([how, keys]) => keys.map((key) => `${how} ${describeObject(key)}`)),
    ...(overrides === previous.spec.overrides ? [] : ['changed overrides']),
  ];
}

export async function history(
  { client }: Hub,
  key: string,
  { output }: { output?: 'json' | 'yaml' | 'wide' },
): Promise<void> {
  const reader = directReader(client);
  const placement = await readPlacement(reader, key);
  const [snapshots, bindings] = await Promise.all([readSnapshots(reader, placement), readBindings(reader, key)]);
  const shards = new Shards(client);
  const revisions = await Promise.all(
    snapshots.map(async (snapshot, i) => ({
      revision: snapshot.spec.revision,
      snapshotName: snapshot.metadata.name,
      createdAt: snapshot.metadata.creationTimestamp,
      objects: snapshot.spec.objects,
      clusters: bindings
        .filter((binding) => sentSnapshot(asBound(binding).spec) === snapshot.metadata.name)
        .map(({ spec }) => spec.clusterName)
        .sort(),
      changes: await changesOf(shards, snapshot, snapshots[i - 1]),
    })),
  );
  if (output === 'json' || output === 'yaml') return printData({ revisions }, output);
  if (revisions.length === 0) return note(`${describePlacement(key)} has no revision yet.`);
  const most = output === 'wide' ? Infinity : 3;
  printTable(
    ['REVISION', 'AGE', 'OBJECTS', 'CLUSTERS', 'CHANGES'],
    revisions.map((row) => [
      row.revision,
      age(row.createdAt),
      row.objects,
      listSome(row.clusters, most),
      listSome(row.changes, most),
    ]),
  );
}
