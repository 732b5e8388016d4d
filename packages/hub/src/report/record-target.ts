import { ANNOTATIONS, withSyncDefaults, WORKS, type Work, type WorkSpec } from '@skein/common';
import { jsonEqual } from '@skein/kube';
import { lastContactOf } from '../fleet/cluster-status.ts';
import type { Member } from '../fleet/member.ts';
import { workName, type WorkContent } from '../generate/work-content.ts';
import type { Context } from '../placement/context.ts';
import type { Plan, Target } from '../placement/plan.ts';
import { newRecord } from '../stores.ts';
import type { Assessment } from './assess.ts';
import { bindingStatus, workStatus } from './record-status.ts';
import { tallyWork } from './tally.ts';

/** What a stored Work was last found to agree with, so that it is not compared again. */
const agreed = new WeakMap<Work, readonly unknown[]>();

export interface TargetRecord {
  plan: Plan;
  target: Target;
  member: Member;
  assessment: Assessment;
}

function wantedWork({ digester }: Context, { plan, target }: TargetRecord, name: string, content: WorkContent): Work {
  const spec: WorkSpec = {
    clusterName: target.cluster,
    bucket: content.shard.bucket,
    shard: content.shard.name,
    differences: content.differences.size > 0 ? [...content.differences.values()] : undefined,
    sync: withSyncDefaults(plan.placement.spec.sync),
  };
  const work = { ...newRecord(WORKS, plan.key, name, target.cluster), spec };
  work.metadata.annotations = { ...work.metadata.annotations, [ANNOTATIONS.seal]: digester.seal(work) };
  return work;
}

/** The write that brings one Work up to date, if it needs one. It also undoes edits. */
export function workWrite(
  context: Context,
  record: TargetRecord,
  content: WorkContent,
  stored: Work | undefined,
): (() => Promise<void>) | undefined {
  const { plan, target, member, assessment } = record;
  const { works } = context.stores;
  const tally = tallyWork(content, member.reachable ? member.holdings.get(plan.key) : undefined);
  const basis = [content, tally, plan.placement.metadata.generation, member.reachable || member.silence()];
  if (stored && agreed.get(stored)?.every((part, index) => part === basis[index])) return undefined;

  return async () => {
    const wanted = wantedWork(context, record, workName(plan.key, target.cluster, content.shard.bucket), content);
    let work = stored ?? (await works.create(wanted));
    const labels = { ...work.metadata.labels, ...wanted.metadata.labels };
    const annotations = { ...work.metadata.annotations, ...wanted.metadata.annotations };
    const next = { ...work, metadata: { ...work.metadata, labels, annotations }, spec: wanted.spec };
    if (!jsonEqual(next, work)) work = await works.update(next);
    if (assessment.health === 'Unheard' && work.status?.observedGeneration === work.metadata.generation) return;
    const status = workStatus(work, tally, member, plan.placement.spec.statusReporting?.toWork === true);
    if (!jsonEqual(status, work.status)) work = await works.updateStatus({ ...work, status });
    agreed.set(work, basis);
  };
}

/** Records the revision that was sent, and the binding's status. */
export async function recordBinding(
  { stores }: Context,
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
  // Someone has changed the binding, and the plan that answers them is still to come.
  if (!jsonEqual(binding.spec, target.spec)) return;
  // After a restart, what the last leader published stands until the cluster is heard or its grace runs out.
  if (assessment.health === 'Unheard' && binding.status?.observedGeneration === binding.metadata.generation) return;
  const status = bindingStatus(
    binding,
    target,
    assessment,
    lastContactOf(stores.clusters.get({ name: member.name }), member),
  );
  if (!jsonEqual(status, binding.status)) await stores.bindings.updateStatus({ ...binding, status });
}
