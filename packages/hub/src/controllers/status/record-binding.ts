import { jsonEqual } from '@skein/kube';
import { leftoversInUse, type TargetRecord } from '../../decide/health/assess.ts';
import { checkResultsOf } from '../../decide/status/check-results.ts';
import { lastContactOf } from '../../decide/status/cluster-status.ts';
import { bindingStatus } from '../../decide/status/record-status.ts';
import { updateStatus } from '../../state/cache/update-status.ts';
import type { Stores } from '../../state/stores.ts';

/** Records the revision that was sent, and the binding's status. */
export async function recordBinding(
  stores: Stores,
  { plan, target, member, assessment }: TargetRecord,
  isCurrent: () => boolean,
): Promise<void> {
  let binding = stores.binding(plan.key, target.cluster);
  if (!binding) return;
  const { snapshotName } = target.spec;
  if (binding.spec.snapshotName !== snapshotName) {
    if (!isCurrent()) return;
    binding = await stores.bindings.update({ ...binding, spec: { ...binding.spec, snapshotName } });
  }
  // Someone has edited the binding. Its status waits for the plan that takes the edit into account.
  if (!jsonEqual(binding.spec, target.spec)) return;
  // After a restart, keep the status that the last leader wrote until the cluster reports or its grace runs out.
  if (assessment.health === 'Unheard' && binding.status?.observedGeneration === binding.metadata.generation) return;
  const status = bindingStatus(
    binding,
    target,
    assessment,
    leftoversInUse(member.reachable ? member.placements.get(plan.key) : undefined),
    lastContactOf(stores.clusters.get({ name: member.name }), member),
  );
  const { pending, scheduling } = plan.capacity ?? {};
  status.scheduling = pending?.has(member.name) ? binding.status?.scheduling : scheduling?.get(member.name);
  await updateStatus(stores.bindings, binding, {
    ...status,
    checks: checkResultsOf(plan, member, binding.status?.checks),
  });
}
