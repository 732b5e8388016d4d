import { describeObject, listSome } from '@skein/common';
import type { Placed } from '../../fleet/placed-object.ts';
import { pinnedNames } from '../../fleet/placement-view.ts';
import { placementWords } from '../../fleet/records.ts';
import type { Finding } from '../../fleet/views.ts';

/** Says what does not follow the hub, of the whole placement or of the object with `key`. */
export function pinFindings({ key: placementKey, placement: { status = {} } }: Placed, key?: string): Finding[] {
  const names = pinnedNames(status);
  if (!names || (key && !status.pinned?.objects.includes(key))) return [];
  const cause = status.rollback ? `The rollback of revision ${status.rollback.revision}` : 'An undo';
  const until = status.pinned?.helmRelease
    ? "A release stays pinned until Helm's next revision, and any other object until it changes on the hub."
    : 'An object stays pinned until it changes on the hub.';
  return [
    {
      reason: 'Pinned',
      severity: 'idle',
      message: `${cause} pins ${key ? describeObject(key) : listSome(names)}. ${until}`,
      clusters: [],
      advice: `To roll out the hub's objects as they are: kubectl skein rollout unpin ${placementWords(placementKey)}`,
    },
  ];
}
