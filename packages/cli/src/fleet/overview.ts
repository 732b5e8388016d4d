// The page's view of the fleet. A large fleet has too many bindings to read, to send to a browser, or to look at.
import { compareText } from '@skein/common';
import { nameKey } from '@skein/kube';
import { copiesOf, MANY_COPIES, memberViews, memberWarnings, readFleet } from './fleet-view.ts';
import { byName, placementView } from './placement-view.ts';
import type { Reader } from './reader.ts';
import { readBindings, readMembers, readPlacements, type Scope } from './records.ts';
import { bySeverity } from './severity.ts';
import type { FleetView, PlacementView } from './views.ts';

/** In a large fleet, only the copies of this many placements are shown, each of which takes a watch. */
const MOST_DETAILED = 10;

/** As {@link readFleet}, but in a large fleet it reads the bindings of only the placements that stand worst. */
export async function readOverview(reader: Reader, scope: Scope): Promise<FleetView> {
  const [placements, members] = await Promise.all([readPlacements(reader, scope), readMembers(reader)]);
  const copies = copiesOf(placements);
  if (copies <= MANY_COPIES || placements.length <= MOST_DETAILED)
    return readFleet(reader, scope, { placements, members });

  const known = byName(members);
  const ranked = placements
    .map((placement) => ({ placement, view: placementView(placement, [], known) }))
    .sort((a, b) => bySeverity(a.view, b.view) || compareText(a.view.key, b.view.key));
  const views = await Promise.all(
    ranked.map(async ({ placement, view }, index): Promise<PlacementView> => {
      if (index >= MOST_DETAILED) return { ...view, notChosen: [], clustersOmitted: true };
      return placementView(placement, await readBindings(reader, nameKey(placement.metadata)), known);
    }),
  );
  const warning = `Of ${copies} copies, only those of the first ${MOST_DETAILED} Placements are shown, and only their drift is counted. Start "kubectl skein ui" with -n or -l for others.`;
  const warnings = [...memberWarnings(members), warning];
  return { namespace: scope.namespace, clusters: memberViews(members, views), placements: views, warnings };
}
