import { listSome, type StageStatus } from '@skein/common';
import { describeFreeze, type Freeze } from '../../model/freeze.ts';
import type { ClusterHealth } from '../../model/rollout.ts';

interface StageMember {
  name: string;
  snapshotName?: string | undefined;
  health: ClusterHealth;
  freeze?: Freeze | undefined;
}

/** A message tells this many ends of freezes apart. */
const ENDS_LISTED = 3;

/** Names the frozen clusters that a stage waits for, and says until when. A stage never passes without them. */
export function waitForFrozen(
  members: readonly StageMember[],
  latest: string,
): Pick<StageStatus, 'reason' | 'message'> {
  const waiting = members.flatMap(({ name, snapshotName, health, freeze }) =>
    freeze && (snapshotName !== latest || health !== 'Available') ? { name, until: describeFreeze(freeze) } : [],
  );
  if (waiting.length === 0) return {};
  const groups = [...Map.groupBy(waiting, ({ until }) => until)].map(
    ([until, group]) => `${listSome(group.map(({ name }) => name))}, ${until}`,
  );
  const more = groups.length > ENDS_LISTED ? ['other frozen clusters'] : [];
  return { reason: 'Frozen', message: `it waits for ${[...groups.slice(0, ENDS_LISTED), ...more].join(', and for ')}` };
}
