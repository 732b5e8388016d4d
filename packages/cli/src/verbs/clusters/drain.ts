import { describePlacement, listSome, type MemberCluster, type Placement, type PlacementBinding } from '@skein/common';
import { whyIneligible } from '@skein/hub';
import { nameKey } from '@skein/kube';
import { directReader } from '../../fleet/reader.ts';
import { ownerOf, readMember, readPlacements } from '../../fleet/records.ts';
import { confirm } from '../../shell/confirm.ts';
import type { Hub } from '../../shell/connection.ts';
import { AnswerIsNo } from '../../shell/exit.ts';
import { noteLines, print } from '../../shell/output.ts';
import { table } from '../../shell/table.ts';
import { holdsObjects, readClusterBindings, waitUntilGone } from './bindings.ts';
import { warnIfFrozen } from './freeze.ts';
import { addTaint, DRAINED } from './taints.ts';

export interface DrainOptions {
  yes?: boolean;
  timeout: number;
}

function staysOn(member: MemberCluster, placement: Placement | undefined): boolean {
  const cluster = { ...member, spec: { ...member.spec, taints: [DRAINED] } };
  const candidate = { cluster, chosen: true, withdrawn: false, reachable: true, failed: false, missingTypes: () => [] };
  return placement !== undefined && whyIneligible(placement, candidate) === undefined;
}

function describeEffect(member: MemberCluster, placement: Placement | undefined): string {
  if (staysOn(member, placement)) return 'stay: it tolerates the drain';
  const { sync, clusters, replicas } = placement?.spec ?? {};
  const end = sync?.whenRemoved === 'Keep' ? 'are left running, unmanaged' : 'are deleted';
  const moves =
    clusters?.count !== undefined || replicas?.mode === 'Divide' || placement?.status?.scheduledClusters === 1;
  return moves ? `${end}, once another cluster has taken them over` : end;
}

export async function drain(hub: Hub, name: string, options: DrainOptions): Promise<void> {
  const reader = directReader(hub.client);
  const [member, bindings, all] = await Promise.all([
    readMember(reader, name),
    readClusterBindings(reader, name),
    readPlacements(reader, {}),
  ]);
  const placements = new Map(all.map((placement) => [nameKey(placement.metadata), placement]));
  const goes = (binding: PlacementBinding): boolean => !staysOn(member, placements.get(ownerOf(binding)));
  const inUse = bindings.filter(holdsObjects);
  const rows = inUse.map((binding) => [
    describePlacement(ownerOf(binding)),
    binding.status?.selected,
    describeEffect(member, placements.get(ownerOf(binding))),
  ]);
  if (rows.length > 0) noteLines(table(['PLACEMENT', 'OBJECTS', 'THEY'], rows));
  if (inUse.some(goes)) {
    warnIfFrozen(member);
    await confirm(`Drain ${name}?`, options);
  }

  await addTaint(hub, name, DRAINED);
  const remaining = await waitUntilGone(hub, name, options.timeout, goes);
  if (remaining.length > 0) {
    throw new AnswerIsNo(
      `Timed out: ${name} still has ${listSome(remaining)}. The drain goes on; "kubectl skein uncordon ${name}" ends it.`,
    );
  }
  print(`cluster ${name} drained`);
}
