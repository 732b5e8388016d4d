import { counted, describePlacement, PLACEMENT_BINDINGS, type PlacementBinding } from '@skein/common';
import { findCondition } from '@skein/kube';
import { directReader } from '../../fleet/reader.ts';
import { ownerOf, readBindings, readMember, readPlacement } from '../../fleet/records.ts';
import { resolveTarget } from '../../fleet/target.ts';
import { confirm } from '../../shell/confirm.ts';
import type { Hub } from '../../shell/connection.ts';
import { invalid } from '../../shell/exit.ts';
import { note, printTable } from '../../shell/output.ts';

export interface RewindOptions {
  allNamespaces?: boolean;
  clusterName?: string[];
  yes?: boolean;
}

async function bindingsNamed(hub: Hub, words: string[], { allNamespaces }: RewindOptions): Promise<PlacementBinding[]> {
  const reader = directReader(hub.client);
  if (words.length === 0)
    return reader.list(PLACEMENT_BINDINGS, { namespace: allNamespaces ? undefined : hub.namespace });
  if (allNamespaces) throw invalid('name a placement or pass -A, not both');
  const target = await resolveTarget(hub, words);
  if (target.type !== 'placement') throw invalid('name a placement/NAME or a clusterplacement/NAME');
  await readPlacement(reader, target.key);
  return readBindings(reader, target.key);
}

/**
 * Lets agents accept an older revision. The request names the revision to replace, so it cannot apply to a later
 * restore.
 */
export async function rewind(hub: Hub, words: string[], options: RewindOptions): Promise<void> {
  const { clusterName: clusters } = options;
  const bindings = await bindingsNamed(hub, words, options);
  for (const name of clusters ?? []) {
    if (!bindings.some(({ spec }) => spec.clusterName === name)) await readMember(directReader(hub.client), name);
  }
  const behind = bindings.filter(
    ({ spec, status }) => status?.memberRevision && (clusters?.includes(spec.clusterName) ?? true),
  );
  if (behind.length === 0) {
    const scope = words.length === 0 && !options.allNamespaces ? ` in namespace ${hub.namespace}; -A looks in all` : '';
    return note(`Nothing to rewind: no member is ahead of the hub${scope}.`);
  }
  printTable(
    ['PLACEMENT', 'CLUSTER', 'DIFFERENCE'],
    behind.map((binding) => [
      describePlacement(ownerOf(binding)),
      binding.spec.clusterName,
      findCondition(binding.status?.conditions, 'Synchronized')?.message,
    ]),
  );
  note("The hub's content will replace what these members hold. Objects that the hub lacks stay, as orphans.");
  await confirm(`Rewind ${counted(behind.length, 'binding')}?`, options);
  for (const { metadata, status } of behind) {
    const patch = { metadata: { uid: metadata.uid }, spec: { rewindFrom: status?.memberRevision } };
    await hub.client.patch(PLACEMENT_BINDINGS, metadata, 'merge', patch);
  }
  note(`Rewinding ${counted(behind.length, 'binding')}. Follow it with "kubectl skein status -A -w".`);
}
