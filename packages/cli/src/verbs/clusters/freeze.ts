import type { MemberCluster } from '@skein/common';
import { findCondition, type Condition } from '@skein/kube';
import { editMember } from '../../fleet/edit.ts';
import { LiveReader } from '../../fleet/reader.ts';
import { readMember } from '../../fleet/records.ts';
import type { Hub } from '../../shell/connection.ts';
import { AnswerIsNo } from '../../shell/exit.ts';
import { deadline } from '../../shell/flags.ts';
import { print, warn } from '../../shell/output.ts';

export interface FreezeOptions {
  timeout: number;
}

/** The condition `Frozen`, once the hub has seen the cluster's latest spec. */
function observedFreeze({ metadata, status }: MemberCluster): Condition | undefined {
  const condition = findCondition(status?.conditions, 'Frozen');
  return condition?.observedGeneration === metadata.generation ? condition : undefined;
}

/** Sets `spec.frozen`, and waits until the hub knows, so that a change made after the command cannot overtake it. */
export async function setFrozen({ client }: Hub, name: string, frozen: boolean, options: FreezeOptions): Promise<void> {
  const changed = await editMember(client, name, ({ spec }) =>
    (spec.frozen ?? false) === frozen ? undefined : { spec: { frozen: frozen || null } },
  );
  const reader = new LiveReader(client);
  for await (const _ of reader.looks(deadline(options.timeout))) {
    const member = await readMember(reader, name);
    const condition = (member.spec.frozen ?? false) === frozen ? observedFreeze(member) : undefined;
    if (!condition) continue;
    print(`cluster ${name} ${changed ? '' : 'already '}${frozen ? 'frozen' : 'thawed'}`);
    if (!frozen && condition.status === 'True') warn(`${name} still takes no changes: ${condition.message}`);
    return;
  }
  throw new AnswerIsNo(
    `Timed out: spec.frozen of ${name} is ${frozen ? 'set' : 'unset'}, but the hub has not confirmed it. "kubectl skein check" tests the hub.`,
  );
}

/** For a verb that removes something from the cluster. */
export function warnIfFrozen({ metadata, status }: MemberCluster): void {
  const condition = findCondition(status?.conditions, 'Frozen');
  if (condition?.status === 'True')
    warn(`Nothing is removed from ${metadata.name} for now, since ${condition.message}.`);
}
