import { jsonEqual } from '@skein/kube';
import { restartsForConfig } from '../../model/config-restarts.ts';
import { memoize } from '../../model/memoize.ts';
import type { Plan, Target } from '../../model/plan.ts';
import type { Selection } from '../../model/selection.ts';
import type { Rendered } from '../../model/works.ts';
import { editsBetween } from '../select/amend.ts';
import { haltOfChecks } from '../rollout/checks.ts';

/** Every object that a plan selects or has sent. */
export const objectsOf = memoize(({ selection, targets }: Plan): ReadonlySet<string> => {
  const keys = new Set(selection.objects.keys());
  for (const work of new Set([...targets.values()].flatMap(({ works }) => [...works.values()])))
    for (const key of work.manifests.keys()) keys.add(key);
  return keys;
});

/** What bears on the aggregate of every object of a plan. */
function outline(plan: Plan): unknown {
  const { placement, schedule, rollout, settling, targets, selection, refusals, steps, latest, trial } = plan;
  const clusters = [...targets.values()].map(({ cluster, role, faults, overShare }) => [
    cluster,
    role,
    faults,
    [...overShare],
  ]);
  return [
    placement.metadata.generation,
    placement.metadata.deletionTimestamp,
    schedule.shortBy,
    rollout?.overdue,
    !settling && haltOfChecks({ rollout }),
    rollout?.halt?.approval !== undefined && !settling,
    !settling && steps?.failure,
    latest?.spec.rollback && [latest.metadata.name, steps?.hold],
    trial?.stableSnapshotName,
    selection.faults,
    refusals,
    clusters,
  ];
}

function addChanged(keys: Set<string>, target: Target | undefined, other: Target | undefined): void {
  for (const [bucket, work] of target?.works ?? []) {
    const twin = other?.works.get(bucket);
    if (twin === work) continue;
    for (const { key } of work.shard.manifests) {
      const same =
        twin &&
        twin.manifests.get(key) === work.manifests.get(key) &&
        twin.differences.get(key) === work.differences.get(key);
      if (!same) keys.add(key);
    }
  }
}

/** Adds the workloads that restart for one of these objects, or for a data source that has changed. */
function addConfigUsers(keys: Set<string>, { targets, selection }: Plan, before: Selection): void {
  const hasChanged = ({ source, dataSource }: Rendered): boolean =>
    keys.has(source.key) ||
    (dataSource !== undefined &&
      selection.dataSources.get(dataSource.key)?.digest !== before.dataSources.get(dataSource.key)?.digest);
  for (const { manifests } of new Set(targets.values().flatMap(({ works }) => works.values())))
    for (const [key, { config }] of manifests) if (config?.some(hasChanged)) keys.add(key);
}

/** The objects whose aggregate may differ between two plans of one placement. */
export function affectedObjects(plan: Plan | undefined, before: Plan | undefined): Set<string> {
  if (!plan || !before || !jsonEqual(outline(plan), outline(before)))
    return new Set([plan, before].flatMap((each) => (each ? [...objectsOf(each)] : [])));
  const edited = plan.selection === before.selection ? [] : editsBetween(before.selection, plan.selection);
  const keys = new Set(edited);
  for (const [key, { autoscaler, replicas, limit }] of plan.autoscaling?.workloads ?? []) {
    const earlier = before.autoscaling?.workloads.get(key);
    if (autoscaler && !jsonEqual([replicas, limit], [earlier?.replicas, earlier?.limit])) keys.add(autoscaler.key);
  }
  for (const [one, other] of [
    [plan, before],
    [before, plan],
  ] as const) {
    if (!edited) {
      for (const [key, selected] of one.selection.objects)
        if (other.selection.objects.get(key) !== selected) keys.add(key);
    }
    for (const [cluster, target] of one.targets) addChanged(keys, target, other.targets.get(cluster));
  }
  if (plan.selection !== before.selection && restartsForConfig(plan.placement))
    addConfigUsers(keys, plan, before.selection);
  return keys;
}
