import { ANNOTATIONS, withSyncDefaults, WORKS, type Work, type WorkSpec } from '@skein/common';
import { jsonEqual } from '@skein/kube';
import type { TargetRecord } from '../../decide/health/assess.ts';
import { tallyWork, type WorkTally } from '../../decide/health/tally.ts';
import { workStatus } from '../../decide/status/record-status.ts';
import type { Digester } from '../../model/digester.ts';
import type { Plan } from '../../model/plan.ts';
import { newRecord } from '../../model/records.ts';
import { workName, type WorkContent } from '../../model/works.ts';
import { updateStatus } from '../../state/cache/update-status.ts';
import { writeAll } from '../../state/cache/write-all.ts';
import type { Stores } from '../../state/stores.ts';

export interface WorksSources {
  stores: Stores;
  digester: Digester;
}

/** All that a Work is written from. */
type Basis = readonly [content: WorkContent, tally: WorkTally, generation: unknown, liveness: unknown];

/** What a stored Work was last found to agree with, so that it is not compared again. */
const agreed = new WeakMap<Work, Basis>();

function basisOf({ plan, member }: TargetRecord, content: WorkContent): Basis {
  const tally = tallyWork(content, member.reachable ? member.placements.get(plan.key) : undefined);
  return [content, tally, plan.placement.metadata.generation, member.reachable || member.silence()];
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
  // Taken last, since this write may have waited long for its turn.
  const basis = basisOf(record, content);
  const status = workStatus(work, basis[1], member, plan.placement.spec.statusReporting?.toWork === true);
  agreed.set(await updateStatus(works, work, status), basis);
}

/** Brings a placement's Works up to date. It also undoes edits. */
export async function recordWorks(sources: WorksSources, plan: Plan, records: readonly TargetRecord[]): Promise<void> {
  const { works } = sources.stores;
  const stored = Map.groupBy(works.indexed(plan.key), ({ spec }) => `${spec.clusterName}/${spec.bucket}`);
  const writes: (() => Promise<void>)[] = [];
  for (const record of plan.placement.metadata.deletionTimestamp ? [] : records) {
    for (const [bucket, content] of record.target.works) {
      const here = stored.get(`${record.target.cluster}/${bucket}`) ?? [];
      const at = here.findIndex((work) => sources.digester.isSealed(work));
      const [work] = at < 0 ? [] : here.splice(at, 1);
      const known = work && agreed.get(work);
      if (!known || basisOf(record, content).some((part, index) => part !== known[index]))
        writes.push(() => writeWork(sources, record, content, work));
    }
  }
  // What is left is outdated or has been tampered with. It goes first, since it may hold a name that is needed.
  await writeAll([...stored.values()].flat(), (work) => works.delete(work));
  await writeAll(writes, (write) => write());
}
