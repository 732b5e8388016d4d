import { ANNOTATIONS, claimedApprovers, describePlacement, listSome, type Placement } from '@skein/common';
import { nameKey } from '@skein/kube';
import { editPlacement } from '../../fleet/edit.ts';
import { ownName } from '../../fleet/own-name.ts';
import type { Hub } from '../../shell/connection.ts';
import { invalid } from '../../shell/exit.ts';
import { print } from '../../shell/output.ts';

interface Options {
  stage?: string;
  revision?: number;
}

/** The approval that the user means, and the annotation with it added and those of earlier revisions dropped. */
export function approval(
  { metadata, spec, status }: Placement,
  options: Options,
): { what: string; annotation: string } {
  const who = describePlacement(nameKey(metadata));
  const stages = spec.rollout?.stages ?? [];
  const revision = status?.revision;
  const open = status?.rollout?.stages.find(({ phase }) => phase !== 'Complete');
  const excuse = open?.phase === 'Halted' ? status?.halt?.approval : undefined;
  if (stages.length === 0 && !excuse) throw invalid(`no stage of ${who} needs approval`);
  if (!revision) throw invalid(`${who} has no revision to approve yet`);
  if ((options.revision ?? revision) !== revision) {
    throw invalid(`the latest revision of ${who} is ${revision}, not ${options.revision}, so nothing was approved`);
  }
  const given = metadata.annotations?.[ANNOTATIONS.approved]?.split(',').map((entry) => entry.trim()) ?? [];
  const adding = (entry: string): string =>
    [...new Set([...given.filter((each) => each.startsWith(`${revision}/`)), `${revision}/${entry}`])].join(',');

  if (excuse && (options.stage ?? open?.name) === open?.name) {
    const gone = status.halt?.clusters.flatMap(({ name, left }) => (left ? name : [])) ?? [];
    return {
      what: `revision ${revision} may go on, although it failed on ${listSome(gone)}`,
      annotation: adding(excuse),
    };
  }
  const stage = options.stage ?? (open?.phase === 'AwaitingApproval' ? open.name : undefined);
  if (!stage && open?.reason === 'CheckFailed')
    throw invalid(
      `${who} is halted by a failed check, which no approval passes. Correct the check, or run "kubectl skein rollout retry"`,
    );
  if (!stage && open?.phase === 'Halted')
    throw invalid(
      `${who} is halted on clusters that still run revision ${revision}, which no approval passes. Mend them, or drain them and approve then`,
    );
  const names = stages.map(({ name }) => name);
  if (!stage)
    throw invalid(
      `no stage of ${who} waits for approval now. To approve one ahead of time: --stage ${names.join(' or ')}`,
    );
  if (!names.includes(stage)) throw invalid(`"${stage}" is not a stage of ${who} (those are: ${names.join(', ')})`);
  return { what: `revision ${revision} may leave stage ${stage}`, annotation: adding(stage) };
}

/** The names that go with these approvals. One that was given before keeps the name that it has, or stays without. */
export function approvers(placement: Placement, annotation: string, user: string): string | null {
  const given = placement.metadata.annotations?.[ANNOTATIONS.approved]?.split(',').map((entry) => entry.trim()) ?? [];
  const names = claimedApprovers(placement);
  const lines = annotation.split(',').flatMap((entry) => {
    const name = given.includes(entry) ? names.get(entry) : user.replaceAll('\n', ' ');
    return name ? `${entry}=${name}` : [];
  });
  return lines.join('\n') || null;
}

export async function approve({ client }: Hub, key: string, options: Options): Promise<void> {
  let { revision } = options;
  let approved = '';
  const user = await ownName(client);
  await editPlacement(client, key, (placement) => {
    // A second try must not approve a revision that came in between.
    revision ??= placement.status?.revision;
    const { what, annotation } = approval(placement, { ...options, revision });
    approved = what;
    return {
      annotations: {
        [ANNOTATIONS.approved]: annotation,
        [ANNOTATIONS.approvedBy]: approvers(placement, annotation, user),
      },
    };
  });
  print(`${describePlacement(key)} approved: ${approved}`);
}
