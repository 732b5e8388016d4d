// Answers requests in the form of the webhook protocol, with no hub and no cluster.
import { compareText, OPERATIONS, SkeinError } from '@skein/common';
import { getAt, isRecord, type KubeObject } from '@skein/kube';
import { withStatus } from './aggregation/member-status.ts';
import { reportedGeneration } from './model/generation.ts';
import type { MemberView, StatusItem } from './model/contract.ts';
import { fieldsOf, numberOf, omitEmpty, textOf, type Fields } from './model/fields.ts';
import { HEALTH_WORDS, HEALTHY } from './model/interpretation.ts';
import type { Interpreters } from './interpreters.ts';
import { podRequirements } from './pods/requirements.ts';

function refuse(message: string): never {
  throw new SkeinError('InvalidInput', message);
}

function readObject(object: unknown): KubeObject {
  if (!isRecord(object) || !textOf(object['apiVersion']) || !textOf(object['kind']))
    refuse('object must be a Kubernetes object, with apiVersion and kind');
  return object as KubeObject;
}

function readItems(items: unknown): StatusItem[] | undefined {
  if (items === undefined || items === null) return undefined;
  if (!Array.isArray(items) || !items.every(isRecord)) refuse('aggregatedStatus must be a list of objects');
  return items as unknown as StatusItem[];
}

/** Turns a status item into a member. An item has no digest, so it counts as current unless `applied` is false. */
async function toMember(interpreters: Interpreters, object: KubeObject, item: StatusItem): Promise<MemberView> {
  const { paths } = interpreters.kindOf(object);
  const status = fieldsOf(item.status);
  const metadata = { ...object.metadata, generation: numberOf(status['generation'], reportedGeneration(status)) };
  const observed = item.status ? withStatus({ ...object, metadata }, paths, item.status) : undefined;
  const unapplied = item.applied !== true && item.appliedMessage;
  return {
    clusterName: item.clusterName,
    desired: object,
    observed,
    current: item.applied !== false && !unapplied,
    reachable: true,
    failure: unapplied ? { reason: 'ApplyFailed', message: unapplied } : undefined,
    healthResult: observed ? await interpreters.health(observed) : { health: 'Unknown' },
    autoscaled: false,
  };
}

async function aggregateItems(
  interpreters: Interpreters,
  object: KubeObject,
  items: StatusItem[] = [],
): Promise<KubeObject> {
  const members = await Promise.all(items.map((item) => toMember(interpreters, object, item)));
  members.sort((a, b) => compareText(a.clusterName, b.clusterName));
  return interpreters.aggregate({ object, members, mode: 'Aggregate', replicaCounts: 'Total', divided: false });
}

async function answerHealth(interpreters: Interpreters, object: KubeObject): Promise<Fields> {
  const { hooks, healthRule } = interpreters.kindOf(object);
  const answer = await hooks.InterpretHealth?.(object);
  const {
    health,
    rule = healthRule,
    message,
    field,
    resting,
  } = answer === true ? HEALTHY : answer || (await interpreters.health({ ...object, metadata: object.metadata ?? {} }));
  return {
    healthy: health === 'Healthy',
    health: HEALTH_WORDS[health],
    rule,
    ...omitEmpty({ field, message, resting }),
  };
}

/**
 * Answers one request. A hook's answer is returned unchanged, without the hub's rules on generations, so that it can be
 * compared with what the hook was meant to do.
 */
export async function answerRequest(interpreters: Interpreters, request: unknown): Promise<Fields> {
  const { operation, replicas, aggregatedStatus, ...rest } = fieldsOf(request);
  const known =
    OPERATIONS.find((name) => name === operation) ?? refuse(`operation must be one of ${OPERATIONS.join(', ')}`);
  const given = readObject(rest['object']);
  const { hooks, builtIn } = interpreters.kindOf(given);
  // Skein's own rules count on metadata. A hook may test for its absence.
  const object = hooks[known] ? given : { ...given, metadata: given.metadata ?? {} };
  switch (known) {
    case 'InterpretStatus':
      return { rawStatus: (await interpreters.status(object)) ?? null };
    case 'InterpretHealth':
      return answerHealth(interpreters, object);
    case 'AggregateStatus': {
      const items = readItems(aggregatedStatus);
      return {
        object: (await hooks.AggregateStatus?.(object, items)) ?? (await aggregateItems(interpreters, object, items)),
      };
    }
    case 'InterpretReplica': {
      const answer = (await interpreters.replicas(object)) ?? refuse(`no replicas are known for this ${object.kind}`);
      // The hub has no use for requirements, so built-in kinds work them out only here.
      const template = builtIn && !hooks.InterpretReplica ? getAt(object, '/spec/template') : undefined;
      return { replicaRequirements: podRequirements(fieldsOf(template)), ...answer };
    }
    case 'ReviseReplica':
      if (typeof replicas !== 'number' || !Number.isInteger(replicas) || replicas < 0)
        refuse('replicas must be a whole number, 0 or more');
      return { object: await interpreters.reviseReplicas(object, replicas) };
    case 'InterpretDependency':
      return { dependencies: await interpreters.dependencies(object) };
  }
}
