import type { Fields } from '../model/fields.ts';
import type { Interpretation } from '../model/interpretation.ts';
import type { Fleet } from '../model/fleet.ts';
import { reportedGeneration } from '../model/generation.ts';

/** Whether the one member's status can be shown as it is. If not, it is aggregated, which says what is missing. */
export function canMirror(fleet: Fleet, interpretation: Interpretation): boolean {
  const [member, ...others] = fleet.members;
  const status: Fields | undefined = member?.status;
  if (fleet.mode !== 'Mirror' || !fleet.whole || !status || others.length > 0 || member?.view.failure) return false;
  if (interpretation.mayFollow && !interpretation.mayFollow(status, fleet.previous)) return false;
  // Status about older content is safe to show only beside a generation that says so.
  const markedStale =
    reportedGeneration(status) !== undefined &&
    fleet.observedGeneration > 0 &&
    fleet.observedGeneration !== fleet.object.metadata.generation;
  return member?.settled === true || markedStale;
}
