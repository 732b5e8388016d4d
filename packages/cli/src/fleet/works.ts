import type { Placement, PlacementBinding, Work } from '@skein/common';
import { expandInline, isSameContent, overlaps } from '@skein/hub';
import { isBehind, reportedStatus } from './placement-view.ts';

/** Whether the binding's status is about what its cluster is sent now. The hub may put off one that shows progress. */
function isCurrent(binding: PlacementBinding, placement: Placement | undefined): boolean {
  if (binding.status?.observedGeneration !== binding.metadata.generation) return false;
  if (!placement || placement.spec.rollout || placement.spec.paused) return true;
  return !isBehind(binding, placement) || reportedStatus(binding).severity !== 'good';
}

/**
 * One placement's Works, whether they are objects or, under `--record-works failing`, in its bindings. An object has
 * more details, so it is preferred unless the binding says that it is of other content.
 */
export function allWorks(
  stored: readonly Work[],
  bindings: readonly PlacementBinding[],
  placement: Placement | undefined,
): Work[] {
  const byCluster = Map.groupBy(stored, ({ spec }) => spec.clusterName);
  for (const binding of bindings) {
    const inline = binding.status?.works;
    if (!inline) continue;
    const own = byCluster.get(binding.spec.clusterName) ?? [];
    const current = isCurrent(binding, placement);
    byCluster.set(binding.spec.clusterName, [
      ...own.filter(({ spec }) => !inline.some((each) => overlaps(spec, each))),
      ...inline.map(
        (each) =>
          (current && own.find(({ spec, status }) => status && isSameContent(spec, each))) ||
          expandInline(binding, each, current),
      ),
    ]);
  }
  return [...byCluster.values()].flat();
}
