import type { BindingStatus, InlineWork, PlacementBinding } from '@skein/common';
import { leftoversInUse, type TargetRecord } from '../../decide/health/assess.ts';
import { checkResultsOf } from '../../decide/status/check-results.ts';
import { lastContactOf } from '../../decide/status/cluster-status.ts';
import { shortWorks, showsOnlyProgress } from '../../decide/status/inline-works.ts';
import { bindingStatus } from '../../decide/status/record-status.ts';
import { asBound, isSameContent, sealedInline, sealInline } from '../../model/inline-works.ts';
import { mustStoreFirst } from '../../model/plan.ts';
import { STATUS } from '../../model/timing.ts';
import { workName } from '../../model/works.ts';
import { updateStatus } from '../../state/cache/update-status.ts';
import type { WorksSources } from './record-works.ts';

/** By stored binding: since when a status that only shows progress has waited. */
const waitingSince = new WeakMap<PlacementBinding, number>();

/** After a switch to `all`, a binding keeps its inline Works until each is an object, so that none is ever missing. */
function inlineStatus(
  { stores, digester, recordWorks }: WorksSources,
  record: TargetRecord,
  binding: PlacementBinding,
): Pick<BindingStatus, 'works' | 'worksSeal'> {
  if (recordWorks === 'all' && !binding.status?.works) return {};
  const { plan, target } = record;
  const works = Array.from(shortWorks(record).values(), ({ inline }) => inline);
  const isStored = (inline: InlineWork): boolean => {
    const name = workName(plan.key, target.cluster, inline.bucket);
    const work = stores.works.get({ namespace: binding.metadata.namespace, name });
    return work?.status !== undefined && isSameContent(work.spec, inline);
  };
  if (works.length === 0 || (recordWorks === 'all' && works.every(isStored))) return {};
  const sealed = sealedInline(digester, binding);
  const isSame = sealed.length === works.length && sealed.every((each, at) => isSameContent(each, works[at] ?? each));
  return {
    works,
    worksSeal: isSame ? binding.status?.worksSeal : sealInline(digester, plan.key, target.cluster, works),
  };
}

/** Whether the stored status is about what the cluster is sent now. */
function describesTarget(sources: WorksSources, record: TargetRecord, binding: PlacementBinding): boolean {
  const { metadata, status } = binding;
  if (status?.observedGeneration !== metadata.generation) return false;
  if (asBound(binding).spec.snapshotName !== record.target.spec.snapshotName) return false;
  const seal = status?.works && inlineStatus(sources, record, binding).worksSeal;
  return seal === undefined || seal === status?.worksSeal;
}

/** Under `failing`, a move that need not be stored before it is sent is recorded with the status, which spares a write. */
function moveInStatus(
  { recordWorks }: WorksSources,
  { metadata, spec, status }: PlacementBinding,
  to: string | undefined,
): BindingStatus['moved'] {
  const from = spec.snapshotName;
  // A spec that someone may have edited is put right.
  const isKnown = (status?.observedGeneration ?? 1) === metadata.generation;
  return recordWorks === 'failing' && isKnown && !spec.boundAt && from && to && from !== to ? { from, to } : undefined;
}

/** Records the revision that was sent, and the binding's status. If that is put off, returns the time when it is due. */
export async function recordBinding(
  sources: WorksSources,
  record: TargetRecord,
  isCurrent: () => boolean,
): Promise<number | undefined> {
  const { stores } = sources;
  const { plan, target, member, assessment } = record;
  let binding = stores.binding(plan.key, target.cluster);
  // Someone has edited the binding, or the planner has stored a step that it has yet to publish. Wait for that plan.
  if (!binding || mustStoreFirst(binding, target)) return undefined;
  // After a restart, keep the status that the last leader wrote until the cluster reports or its grace runs out.
  if (assessment.health === 'Unheard' && describesTarget(sources, record, binding)) return undefined;
  const { snapshotName } = target.spec;
  const moved = moveInStatus(sources, binding, snapshotName);
  if (asBound(binding).spec.snapshotName !== snapshotName && !isCurrent()) return undefined;
  if (binding.spec.snapshotName !== snapshotName && !moved)
    binding = await stores.bindings.update({ ...binding, spec: { ...binding.spec, snapshotName } });
  const status = bindingStatus(
    binding,
    target,
    assessment,
    leftoversInUse(member.reachable ? member.placements.get(plan.key) : undefined),
    lastContactOf(stores.clusters.get({ name: member.name }), member),
  );
  if (sources.recordWorks === 'failing' && showsOnlyProgress(binding, record, status)) {
    const sinceMs = waitingSince.get(binding) ?? Date.now();
    waitingSince.set(binding, sinceMs);
    if (Date.now() < sinceMs + STATUS.bindingProgressWaitMs) return sinceMs + STATUS.bindingProgressWaitMs;
  }
  const { pending, scheduling } = plan.capacity ?? {};
  status.scheduling = pending?.has(member.name) ? binding.status?.scheduling : scheduling?.get(member.name);
  await updateStatus(stores.bindings, binding, {
    ...status,
    checks: checkResultsOf(plan, member, binding.status?.checks),
    moved,
    ...inlineStatus(sources, record, binding),
  });
  return undefined;
}
