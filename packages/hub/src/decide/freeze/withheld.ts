// A plan may have moved a cluster before its freeze, while its agent was away. What an agent has not received by then
// waits too.
import { isSameContent } from '../../model/freeze.ts';
import type { Member } from '../../model/member.ts';
import type { Target } from '../../model/plan.ts';

/** Whether a frozen member must not be sent this target. */
export function isNewTo(member: Member, placement: string, { assignment, role }: Target): boolean {
  const held = member.assignments.get(placement);
  // A withdrawal deletes nothing by itself, and a placement that never arrived could not be deleted without it.
  if (!assignment || (role === 'Removing' && held === undefined)) return false;
  return !isSameContent(assignment.digest, held);
}
