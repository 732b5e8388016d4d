import type { PlacementState } from '../../controllers/placement/state.ts';
import type { Plan, Target } from '../../model/plan.ts';
import type { ClusterReferences, References } from '../../model/references.ts';
import { findRendered } from '../../model/works.ts';
import type { Context } from '../../state/context.ts';
import type { MemberFacts } from '../health/member-facts.ts';
import { overridesFor } from '../overrides/overrides.ts';
import { needOf } from './needs.ts';
import { trackReferences } from './references.ts';

/** Whether every cluster of the plan is known to have stopped using a reference that it is no longer sent. */
function hasEnded({ fleet }: Context, plan: Plan, facts: MemberFacts, user: string, dependency: string): boolean {
  return plan.targets.values().every(({ cluster, works }) => {
    const member = fleet.get(cluster);
    // Its removal will name the objects that used it.
    if (member?.placements.values().some(({ leftovers }) => leftovers.has(dependency))) return false;
    if (!facts.mayHold(cluster, user)) return true;
    const [rendered, report] = [findRendered(works, user), member?.report(plan.key, user)];
    const copy = { key: user, rendered, report, reference: undefined, types: member?.types };
    return facts.isLive(cluster) && !!rendered && !needOf(copy);
  });
}

/** The references of the next plan. Former ones are dropped only along with a new revision, so that rest stays quiet. */
export async function updateReferences(
  context: Context,
  state: PlacementState,
  { key, targets, facts }: { key: string; targets: ReadonlyMap<string, Target>; facts: MemberFacts },
): Promise<References> {
  const { stores, index } = context;
  const { plan, history } = state;
  const current = new Map<string, ClusterReferences>();
  for (const { cluster, revision } of targets.values()) {
    if (!revision) continue;
    const overrides = overridesFor(
      revision.overrides,
      stores.clusters.get({ name: cluster })?.metadata ?? { name: cluster },
    );
    current.set(cluster, await state.references.read(revision.shards, overrides, index.discovery));
  }
  const revised = plan && plan.latest?.metadata.name !== history.snapshots()[0]?.metadata.name;
  return trackReferences({
    current,
    before: plan?.references ?? { entries: stores.intents.read('references', key) },
    hasEnded: (user, dependency) => revised === true && hasEnded(context, plan, facts, user, dependency),
  });
}
