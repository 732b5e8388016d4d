import { ANNOTATIONS, withSyncDefaults, WORKS, type Work, type WorkSpec } from '@skein/common';
import { jsonEqual } from '@skein/kube';
import type { TargetRecord } from '../../decide/health/assess.ts';
import { summarizeWork, type WorkSummary } from '../../decide/health/summary.ts';
import { shortWorks } from '../../decide/status/inline-works.ts';
import { workStatus } from '../../decide/status/record-status.ts';
import type { Digester } from '../../model/digester.ts';
import { isSameContent, sealedInline, type RecordWorks } from '../../model/inline-works.ts';
import type { Plan } from '../../model/plan.ts';
import { newRecord } from '../../model/records.ts';
import { workName, type WorkContent } from '../../model/works.ts';
import { updateStatus } from '../../state/cache/update-status.ts';
import { writeAll } from '../../state/cache/write-all.ts';
import type { Stores } from '../../state/stores.ts';

export interface WorksSources {
  stores: Stores;
  digester: Digester;
  recordWorks: RecordWorks;
}

/** All that a Work is written from. */
type WorkInputs = readonly [content: WorkContent, summary: WorkSummary, generation: unknown, liveness: unknown];

/** The inputs that each stored Work is known to match, so that it is not compared again. */
const matched = new WeakMap<Work, WorkInputs>();

function inputsOf({ plan, member }: TargetRecord, content: WorkContent): WorkInputs {
  const summary = summarizeWork(content, member.reachable ? member.placements.get(plan.key) : undefined);
  return [content, summary, plan.placement.metadata.generation, member.reachable || member.silence()];
}

function wantedWork(
  { digester }: WorksSources,
  { plan, target }: TargetRecord,
  name: string,
  content: WorkContent,
): Work {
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

async function writeWork(
  sources: WorksSources,
  record: TargetRecord,
  content: WorkContent,
  stored: Work | undefined,
): Promise<void> {
  const { plan, target, member, assessment } = record;
  const { works } = sources.stores;
  const wanted = wantedWork(sources, record, workName(plan.key, target.cluster, content.shard.bucket), content);
  let work = stored ?? (await works.create(wanted));
  const labels = { ...work.metadata.labels, ...wanted.metadata.labels };
  const annotations = { ...work.metadata.annotations, ...wanted.metadata.annotations };
  const next = { ...work, metadata: { ...work.metadata, labels, annotations }, spec: wanted.spec };
  if (!jsonEqual(next, work)) work = await works.update(next);
  if (assessment.health === 'Unheard' && work.status?.observedGeneration === work.metadata.generation) return;
  // Read the reports only now, since this write may have waited long for its turn.
  const inputs = inputsOf(record, content);
  const status = workStatus(work, inputs[1], member, plan.placement.spec.statusReporting?.toWork === true);
  matched.set(await updateStatus(works, work, status), inputs);
}

/** Tells for each of one cluster's Works whether it is to be an object. */
function isKeptOn(
  { stores, digester, recordWorks: mode }: WorksSources,
  record: TargetRecord,
): (bucket: string, exists: boolean) => boolean {
  const { plan, target, assessment } = record;
  const unheard = assessment.health === 'Unheard';
  if (plan.placement.spec.statusReporting?.toWork || (mode === 'all' && !unheard)) return () => true;
  const inBinding = sealedInline(digester, stores.binding(plan.key, target.cluster));
  if (mode === 'all' && inBinding.length === 0) return () => true;
  const shorts = shortWorks(record);
  return (bucket, exists) => {
    const short = shorts.get(bucket);
    if (!short) return true;
    const isRecorded = inBinding.some((each) => isSameContent(each, short.inline));
    // Until the cluster is heard, what the last leader wrote stays, in either form.
    if (mode === 'all') return exists || !isRecorded;
    // A Work goes only once the binding has taken its place.
    return short.needsWork || (exists && (unheard || !isRecorded));
  };
}

/** Brings a placement's Works up to date. It also undoes edits. */
export async function recordWorks(sources: WorksSources, plan: Plan, records: readonly TargetRecord[]): Promise<void> {
  const { works } = sources.stores;
  const stored = Map.groupBy(works.indexed(plan.key), ({ spec }) => `${spec.clusterName}/${spec.bucket}`);
  const writes: (() => Promise<void>)[] = [];
  for (const record of plan.placement.metadata.deletionTimestamp ? [] : records) {
    const isKept = isKeptOn(sources, record);
    for (const [bucket, content] of record.target.works) {
      const here = stored.get(`${record.target.cluster}/${bucket}`) ?? [];
      const at = here.findIndex((work) => sources.digester.isSealed(work));
      if (!isKept(bucket, at >= 0)) continue;
      const [work] = at < 0 ? [] : here.splice(at, 1);
      const known = work && matched.get(work);
      if (!known || inputsOf(record, content).some((part, index) => part !== known[index]))
        writes.push(() => writeWork(sources, record, content, work));
    }
  }
  // The remaining Works are outdated, not kept, or tampered with. Delete them first, since a new Work may need the name.
  await writeAll([...stored.values()].flat(), (work) => works.delete(work));
  await writeAll(writes, (write) => write());
}
