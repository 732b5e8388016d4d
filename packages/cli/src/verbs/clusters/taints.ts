import { TAINTS, type Taint } from '@skein/common';
import { jsonEqual } from '@skein/kube';
import { editMember } from '../../fleet/edit.ts';
import { directReader } from '../../fleet/reader.ts';
import { readMember } from '../../fleet/records.ts';
import type { Hub } from '../../shell/connection.ts';
import { print, warn } from '../../shell/output.ts';

const CORDONED: Taint = { key: TAINTS.cordoned, effect: 'NoSchedule' };
export const DRAINED: Taint = { key: TAINTS.drained, effect: 'NoExecute' };

function changeTaints({ client }: Hub, name: string, change: (taints: Taint[]) => Taint[]): Promise<boolean> {
  return editMember(client, name, ({ spec }) => {
    const taints = change(spec.taints ?? []);
    return jsonEqual(taints, spec.taints ?? []) ? undefined : { spec: { taints: taints.length > 0 ? taints : null } };
  });
}

/** Adds a taint. Returns false if the cluster had it already. */
export function addTaint(hub: Hub, name: string, taint: Taint): Promise<boolean> {
  return changeTaints(hub, name, (taints) =>
    taints.some((other) => jsonEqual(other, taint)) ? taints : [...taints, taint],
  );
}

export async function cordon(hub: Hub, name: string): Promise<void> {
  print(`cluster ${name} ${(await addTaint(hub, name, CORDONED)) ? '' : 'already '}cordoned`);
}

export async function uncordon(hub: Hub, name: string): Promise<void> {
  const changed = await changeTaints(hub, name, (taints) =>
    taints.filter(({ key }) => key !== CORDONED.key && key !== DRAINED.key),
  );
  print(`cluster ${name} ${changed ? '' : 'already '}uncordoned`);
  const { spec } = await readMember(directReader(hub.client), name);
  if (spec.leaving) warn(`${name} is leaving the fleet, so nothing is placed on it until spec.leaving is removed`);
  if (spec.taints?.length) warn(`${name} still has other taints: ${spec.taints.map(({ key }) => key).join(', ')}`);
}
