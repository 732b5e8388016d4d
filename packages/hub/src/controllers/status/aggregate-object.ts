import { describeObject, groupKindOfKey, shortHash, SkeinError } from '@skein/common';
import { canonicalJson, getAt, isApiError } from '@skein/kube';
import { aggregationOf, isDone, isFailing } from '../../decide/status/aggregation.ts';
import { whyOnTrial } from '../../decide/status/rolled-back.ts';
import { mayGetStatus, otherStatusOwner, wroteStatus } from '../../decide/status/status-owner.ts';
import type { Copy } from '../../decide/status/views.ts';
import type { Fault } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import type { HealthCheck } from '../../model/report.ts';
import type { Kinds } from '../../state/interpreters/kinds.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import { progressRestMs } from './status-writer.ts';
import { changedPaths, writeStatus, type StatusTarget } from './write-status.ts';

/** What is remembered of one hub object between aggregations. */
export interface LastWrite {
  /** The generation at which its status last said that all is well. */
  doneAt?: number | undefined;
  /** The version that our last write made or was refused for, and a digest of what it sent. */
  attempt?: { resourceVersion: string | undefined; digest: string };
  /** Until then, a status that only shows progress waits. */
  restsUntilMs?: number;
  fault?: Fault | undefined;
}

export interface AggregateInput {
  key: string;
  /** The plans that select the object. */
  plans: readonly Plan[];
  copies: readonly Copy[];
  /** The copies whose cluster has yet to report to this leader. */
  unheard: ReadonlySet<Copy>;
  healthChecks: ReadonlyMap<Copy, HealthCheck | undefined>;
  lastWrite: LastWrite;
  statusKinds: readonly string[] | undefined;
  /** A status that only shows progress may be left for later. */
  mayWait: boolean;
  /** The plans are known to name every cluster. Otherwise a status that newly says that all is well must wait. */
  allClustersKnown: boolean;
}

/** Brings one hub object's status up to date. If it cannot be written, `lastWrite.fault` says why. */
export async function aggregateObject(
  { objects, kinds }: { objects: HubObjects; kinds: Kinds },
  input: AggregateInput,
): Promise<'Done' | 'Postponed' | 'ClustersUnknown'> {
  const { key, plans, lastWrite } = input;
  const { interpreter } = kinds;
  const found = objects.find(key, plans[0]?.selection.objects.get(key)?.source.apiVersion);
  const lastFault = lastWrite.fault;
  lastWrite.fault = undefined;
  const source = objects.source();
  if (!found || !source || found.object.metadata.deletionTimestamp || !mayGetStatus(found.type, input.statusKinds))
    return 'Done';
  const { object, type, cache } = found;
  const statusPaths = interpreter.statusPaths(groupKindOfKey(key));
  const target: StatusTarget = { cache, object, statusPaths, hasSubresource: type.subresources.includes('status') };
  const fail = (reason: Fault['reason'], cause: string): 'Done' => {
    lastWrite.fault = { reason, key, message: `${describeObject(key)}: ${cause}` };
    return 'Done';
  };

  const reporting = plans.filter(
    ({ placement: { metadata, spec } }) =>
      !metadata.deletionTimestamp && spec.statusReporting?.toOriginal !== 'None' && !spec.sync?.dryRun,
  );
  const copies = input.copies.filter(({ plan, target: { role } }) => role === 'Chosen' && reporting.includes(plan));
  const reported = copies.some(({ report }) => statusPaths.some((path) => getAt(report?.observed, path) !== undefined));
  if (!wroteStatus(object) && (reporting.length === 0 || !(target.hasSubresource || reported))) return 'Done';
  const owner = otherStatusOwner(object, statusPaths);
  if (owner)
    return fail(
      'StatusOwnedElsewhere',
      `${owner} writes its status on the hub, so Skein leaves it alone; read it with "kubectl skein status"`,
    );
  // After a restart, keep the status that the last leader wrote until each cluster reports or its grace runs out.
  if (wroteStatus(object) && copies.some((copy) => input.unheard.has(copy))) return 'Done';

  const aggregation = aggregationOf({ ...input, object, reporting, copies, objects: source });
  const { members } = aggregation;
  const done = isDone(members) && !reporting.some((plan) => whyOnTrial(plan, key));
  // The stored status says that this generation is done, so anything else must be written at once.
  const retracts = 'doneAt' in lastWrite && lastWrite.doneAt === object.metadata.generation;
  if (input.mayWait && !done && !isFailing(members) && !retracts) {
    lastWrite.fault = lastFault;
    return 'Postponed';
  }
  if (done && !input.allClustersKnown && !retracts) {
    lastWrite.fault = lastFault;
    return 'ClustersUnknown';
  }

  let hookFailure: SkeinError | undefined;
  try {
    const aggregate = await interpreter.aggregate(aggregation).catch((error: unknown) => {
      if (!(error instanceof SkeinError)) throw error;
      hookFailure = error;
      return interpreter.withUnknownStatus(object);
    });
    const paths = changedPaths(target, aggregate);
    if (paths.length > 0) {
      // The hub's schema may drop or refuse part of a status. Sending the same again would change nothing.
      const { resourceVersion } = object.metadata;
      const digest = shortHash(canonicalJson(paths.map((path) => getAt(aggregate, path))));
      if (lastWrite.attempt?.digest === digest && lastWrite.attempt.resourceVersion === resourceVersion)
        lastWrite.fault = lastFault;
      else {
        const stored = await writeStatus(target, aggregate, paths).catch((error: unknown) => {
          if (!isApiError(error, 400, 403, 413, 422)) throw error;
          fail(
            'StatusRejected',
            `the hub refuses its aggregated status; make its schema match the members': ${error.message}`,
          );
          return object;
        });
        lastWrite.attempt = { digest, resourceVersion: stored.metadata.resourceVersion };
        lastWrite.restsUntilMs = Date.now() + progressRestMs(members.length);
      }
    }
  } catch (error) {
    lastWrite.fault = lastFault;
    throw error;
  }
  if (hookFailure) return fail('InterpreterFailed', hookFailure.message);
  if (done) lastWrite.doneAt = cache.get(object.metadata)?.metadata.generation;
  else delete lastWrite.doneAt;
  if (
    members.length > 1 &&
    reporting.some(({ placement }) => placement.spec.statusReporting?.toOriginal === 'Mirror')
  ) {
    return fail(
      'StatusRejected',
      `Mirror needs exactly one cluster, but placements put it on ${members.length}, so its status is aggregated`,
    );
  }
  return 'Done';
}
