import { ANNOTATIONS, type Placement, type ResourceSnapshot } from '@skein/common';
import { changeOf } from '../snapshot/same-change.ts';

/** The approvals of the latest change: each as it is written, and without its revision. */
export function approvalEntries(
  { metadata }: Placement,
  latest: ResourceSnapshot,
): { entry: string; approval: string }[] {
  const entries = new Set((metadata.annotations?.[ANNOTATIONS.approved] ?? '').split(',').map((entry) => entry.trim()));
  return [...entries].flatMap((entry) => {
    const [, number, approval] = /^(\d+)\/(.+)$/.exec(entry) ?? [];
    return approval && Number(number) >= changeOf(latest) && Number(number) <= latest.spec.revision
      ? { entry, approval }
      : [];
  });
}
