import { listSome } from '@skein/common';
import { getAt, jsonEqual, type KubeObject } from '@skein/kube';
import type { Aggregation, MemberView } from './contract.ts';
import { fieldsOf, type Fields } from './fields.ts';
import { hasObserved, reportedGeneration } from './generation.ts';

export interface Member {
  name: string;
  view: MemberView;
  /** Its last reported status, however old. */
  last: Fields;
  /**
   * The status to aggregate. `undefined` when the member has not reported, or has been silent past the grace period.
   */
  status: Fields | undefined;
  /** The member has the hub's present content, and its controller has observed that content. */
  settled: boolean;
  /** Settled, reachable and healthy. */
  done: boolean;
  /** How it failed on the present content. */
  failure: { reason: string; message: string } | undefined;
}

/** An aggregation's input, with what every kind needs to know worked out. */
export interface Fleet extends Omit<Aggregation, 'members'> {
  /** The status path that is being aggregated, and the hub's present value there. */
  path: string;
  previous: Fields;
  members: Member[];
  /** There is at least one member, and the placements are not waiting for more. */
  whole: boolean;
  done: boolean;
  /** The highest `observedGeneration` that the hub's object may show, or 0 for none. */
  observedGeneration: number;
}

function assessMember(view: MemberView, path: string, reportsGeneration: boolean): Member {
  const { observed, reachable, healthResult } = view;
  const last = fieldsOf(observed && getAt(observed, path));
  const settled = view.current && observed !== undefined && hasObserved(observed, last, reportsGeneration);
  // Helm and Flux give up on an object that is Stalled, and must not do so sooner than on one cluster.
  const broken = settled && reachable && healthResult.health === 'Unhealthy' && !healthResult.retried;
  return {
    name: view.clusterName,
    view,
    last,
    status: observed && reachable ? last : undefined,
    settled,
    done: settled && reachable && healthResult.health === 'Healthy' && !view.failure,
    failure:
      view.failure ?? (broken ? { reason: 'Unhealthy', message: healthResult.message ?? 'unhealthy' } : undefined),
  };
}

/** The `observedGeneration` to show while the fleet is not done. It is always below the object's generation. */
export function heldGeneration(object: KubeObject, previous: Fields): number {
  return Math.max(0, Math.min(reportedGeneration(previous) ?? 0, (object.metadata.generation ?? 1) - 1));
}

export function assessFleet(aggregation: Aggregation, path: string, reportsGeneration: boolean = false): Fleet {
  const { object } = aggregation;
  const previous = fieldsOf(getAt(object, path));
  // Where one controller reports a generation, another that reports none has not got to the object yet.
  const expected =
    reportsGeneration ||
    aggregation.members.some(({ observed }) => reportedGeneration(fieldsOf(getAt(observed, path))) !== undefined);
  // The same holds for a new copy with an empty status, if earlier copies reported a generation.
  const known = reportedGeneration(previous) !== undefined;
  const isBlank = ({ observed }: MemberView): boolean => jsonEqual(fieldsOf(getAt(observed, path)), {});
  const members = aggregation.members.map((view) => assessMember(view, path, expected || (known && isBlank(view))));
  const whole = members.length > 0 && aggregation.incomplete === undefined;
  const generation = object.metadata.generation ?? 0;
  // A member's own edits, such as an autoscaler's, raise its generation. That must not lower the hub's observed one
  // again.
  const seenBefore = reportedGeneration(previous) === generation;
  const seen = whole && members.every((member) => member.settled || (seenBefore && member.view.current));
  return {
    ...aggregation,
    path,
    previous,
    members,
    whole,
    done: whole && members.every((member) => member.done),
    observedGeneration: seen || members.some(({ failure }) => failure) ? generation : heldGeneration(object, previous),
  };
}

export function namesOf(members: readonly Member[]): string {
  return listSome(members.map((member) => member.name));
}

/**
 * Why the fleet is not done. It does not say how far each cluster has come: every change of wording is a write to
 * the hub.
 */
export function describeWait(fleet: Fleet, awaited: readonly Member[]): { reason: string; message: string } {
  const silent = awaited.filter(({ view }) => !view.reachable);
  const slow = awaited.filter(({ view }) => view.reachable);
  const parts = [
    slow.length > 0 && `Waiting for ${namesOf(slow)}`,
    silent.length > 0 && `Unreachable: ${namesOf(silent)}`,
    fleet.incomplete ?? (fleet.members.length === 0 && 'No cluster reports this object'),
  ];
  return {
    reason: silent.length > 0 ? 'ClusterUnreachable' : 'WaitingForClusters',
    message: parts.filter(Boolean).join('. '),
  };
}
