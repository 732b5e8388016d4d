import { getAt, isRecord, jsonEqual, type KubeObject } from '@skein/kube';
import type { Aggregation } from '../model/contract.ts';
import { agreed, fieldsOf, withValueAt, type Fields } from '../model/fields.ts';
import type { Kind } from '../kinds/kind.ts';
import { applyFieldRules } from '../kinds/rules.ts';
import { assessFleet, type Fleet } from '../model/fleet.ts';
import { restampGenerations } from '../model/generation.ts';
import { shownToHook, limitHookResult, toStatusItem } from './hook-result.ts';
import { reflectStatuses, statusAtPaths, withStatus } from './member-status.ts';
import { canMirror } from './mirror.ts';

function mapStatuses(
  object: KubeObject,
  fleets: readonly Fleet[],
  change: (status: Fields, fleet: Fleet) => Fields,
): KubeObject {
  return fleets.reduce((result, fleet) => {
    const status = getAt(result, fleet.path) ?? {};
    const changed = isRecord(status) ? change(status, fleet) : status;
    return changed === status ? result : withValueAt(result, fleet.path, changed);
  }, object);
}

function withHubGenerations(object: KubeObject, fleets: readonly Fleet[], kind: Kind): KubeObject {
  return mapStatuses(object, fleets, (status, fleet) =>
    restampGenerations(status, () => fleet.observedGeneration, kind.builtIn ? undefined : 0),
  );
}

async function byHook(aggregation: Aggregation, fleets: Fleet[], kind: Kind): Promise<KubeObject | undefined> {
  const hook = kind.hooks.AggregateStatus;
  if (!hook) return undefined;
  const statuses = await reflectStatuses(aggregation, kind);
  const items = aggregation.members.map((view, i) => toStatusItem(view, statuses[i]));
  const shown = mapStatuses(aggregation.object, fleets, shownToHook);
  // With no clusters the status is being cleared. That must go ahead even if the hook fails on an empty list.
  const answer = await (items.length > 0 ? hook(shown, items) : hook(shown, undefined).catch(() => shown));
  const result = withStatus(aggregation.object, kind.paths, statusAtPaths(answer, kind.paths));
  const limited = mapStatuses(result, fleets, (status, fleet) =>
    limitHookResult(status, fleet, kind.shape.openConditions && fleet.path === '/status'),
  );
  return withHubGenerations(limited, fleets, kind);
}

/** Members as `InterpretStatus` shows them. Whether each has caught up is still read from its real status. */
async function reflectFleets(aggregation: Aggregation, fleets: Fleet[], kind: Kind): Promise<Fleet[]> {
  const statuses = await reflectStatuses(aggregation, kind);
  return fleets.map((fleet) => ({
    ...fleet,
    members: fleet.members.map((member, i) => {
      const { observed } = member.view;
      if (!observed || !member.status) return member;
      const shown = withStatus(observed, kind.paths, statuses[i]);
      const status = fieldsOf(getAt(shown, fleet.path));
      return { ...member, view: { ...member.view, observed: shown }, status, last: status };
    }),
  }));
}

function mergedValue(fleet: Fleet, kind: Kind): unknown {
  const values = fleet.members.map(({ status, view }) => status && getAt(view.observed, fleet.path));
  const previous = getAt(fleet.object, fleet.path);
  // A status path may hold a plain value, such as a phase.
  if ([...values, previous].some((value) => value !== undefined && value !== null && !isRecord(value)))
    return fleet.whole ? agreed(values) : undefined;
  const status = kind.interpretation.aggregate(fleet);
  return previous === undefined && jsonEqual(status, {}) ? undefined : status;
}

function byInterpretation(object: KubeObject, fleets: readonly Fleet[], kind: Kind): KubeObject {
  const result = fleets.reduce(
    (partial, fleet) =>
      applyFieldRules(withValueAt(partial, fleet.path, mergedValue(fleet, kind)), kind.fieldRules, fleet),
    object,
  );
  return kind.setsGenerations ? result : withHubGenerations(result, fleets, kind);
}

/**
 * Without a status subresource, writing status raises the generation. The status names the generation that the write
 * will produce, or the next aggregation would find a difference and write again forever.
 */
function anticipateWrite(result: KubeObject, object: KubeObject, fleets: readonly Fleet[], kind: Kind): KubeObject {
  const raises = kind.paths.some(
    (path) =>
      !(kind.shape.subresource && /^\/status(\/|$)/.test(path)) && !jsonEqual(getAt(result, path), getAt(object, path)),
  );
  if (!raises) return result;
  const { generation } = object.metadata;
  return mapStatuses(result, fleets, (status) =>
    restampGenerations(status, (reported) => (reported === generation ? reported + 1 : reported), 0),
  );
}

/**
 * The hub's object with its new status. The status is mirrored from one member, or comes from the kind's hook or from
 * Skein's own interpretation.
 */
export async function aggregate(aggregation: Aggregation, kind: Kind): Promise<KubeObject> {
  const { object, members } = aggregation;
  const fleets = kind.paths.map((path) => assessFleet(aggregation, path, kind.interpretation.reportsGeneration));
  const mirrored = fleets.every((fleet) => canMirror(fleet, kind.interpretation)) ? members[0]?.observed : undefined;
  let result =
    mirrored && withHubGenerations(withStatus(object, kind.paths, statusAtPaths(mirrored, kind.paths)), fleets, kind);
  result ??= await byHook(aggregation, fleets, kind);
  result ??= byInterpretation(
    object,
    kind.hooks.InterpretStatus ? await reflectFleets(aggregation, fleets, kind) : fleets,
    kind,
  );
  return anticipateWrite(result, object, fleets, kind);
}
