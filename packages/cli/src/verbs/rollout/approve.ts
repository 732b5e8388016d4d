import { ANNOTATIONS, describePlacement, type Placement } from '@skein/common';
import { nameKey } from '@skein/kube';
import { editPlacement } from '../../fleet/edit.ts';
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
  const gated = spec.rollout?.stages?.filter((stage) => stage.approval === 'Manual').map(({ name }) => name) ?? [];
  const revision = status?.revision;
  if (gated.length === 0) throw invalid(`no stage of ${who} needs approval`);
  if (!revision) throw invalid(`${who} has no revision to approve yet`);
  if ((options.revision ?? revision) !== revision) {
    throw invalid(`the latest revision of ${who} is ${revision}, not ${options.revision}, so nothing was approved`);
  }
  const stage = options.stage ?? status.rollout?.stages.find(({ phase }) => phase === 'AwaitingApproval')?.name;
  if (!stage)
    throw invalid(
      `no stage of ${who} waits for approval now. To approve one ahead of time: --stage ${gated.join(' or ')}`,
    );
  if (!gated.includes(stage))
    throw invalid(`"${stage}" is not a stage of ${who} that needs approval (those are: ${gated.join(', ')})`);
  const given = metadata.annotations?.[ANNOTATIONS.approved]?.split(',').map((entry) => entry.trim()) ?? [];
  const entries = new Set([...given.filter((entry) => entry.startsWith(`${revision}/`)), `${revision}/${stage}`]);
  return { what: `revision ${revision} may leave stage ${stage}`, annotation: [...entries].join(',') };
}

export async function approve({ client }: Hub, key: string, options: Options): Promise<void> {
  let { revision } = options;
  let approved = '';
  await editPlacement(client, key, (placement) => {
    // A second try must not approve a revision that came in between.
    revision ??= placement.status?.revision;
    const { what, annotation } = approval(placement, { ...options, revision });
    approved = what;
    return { annotations: { [ANNOTATIONS.approved]: annotation } };
  });
  print(`${describePlacement(key)} approved: ${approved}`);
}
