import { parseDurationMs, truncate, type CapacityAnswer, type Placement, type Scheduling } from '@skein/common';
import type { Fault } from './fault.ts';
import type { Entries } from './records.ts';
import { CAPACITY } from './timing.ts';

/** What an agent is asked about one workload. The proto's `CapacityQuestion` describes each field. */
export interface Question {
  key: string;
  digest: string;
  namespace: string;
  kind: string;
  name: string;
  podJson: string;
  onePer: string[];
}

/** By cluster. */
export type Questions = ReadonlyMap<string, readonly Question[]>;

/** A cluster's room for one workload. */
export interface Estimate {
  /** How many replicas it can run in all, those that it has included. */
  fits: number;
  /** The workload's pods that have a node, and those for which the scheduler has found none. */
  scheduled: number;
  unschedulable: number;
  /** What one replica more than `fits` would lack, such as `cpu`. */
  limitedBy: string;
  /** The API server would refuse that pod, so it would never show as unschedulable. */
  byAdmission: boolean;
  /** The pods are of more than one ReplicaSet, as in a rolling update. */
  updating?: boolean;
  /** Workloads with the same pool take room from each other. Empty when only its own pods limit it. */
  pool: string;
}

export interface Answer extends Estimate {
  digest: string;
  /** Why there is no estimate. Empty when there is one. */
  error: string;
}

/** What one placement asks of one member, and the answers by key. An answer may be to an earlier question. */
export interface Inquiry {
  questions: readonly Question[];
  askedAtMs: number;
  answers: ReadonlyMap<string, Answer>;
}

export type MoveCause = 'Unschedulable' | 'Preferred';

/** What a plan has decided from clusters' room. */
export interface PlanCapacity {
  /** Those that stay open. */
  questions: Questions;
  /** What a new leader could not work out again. */
  entries: Entries;
  /** By ID: since when a condition has held in every plan. A new leader's clocks start again, which only delays a move. */
  clocks: ReadonlyMap<string, number>;
  /** By cluster, for its binding's status. */
  scheduling: ReadonlyMap<string, Scheduling>;
  /** The clusters whose answer is due. Their bindings keep the figures that they have. */
  pending: ReadonlySet<string>;
  /** Replicas that cannot be scheduled where they are, and the fault that says so. */
  short: number;
  shortage: Fault | undefined;
  /** How many replicas this plan begins to move. */
  moved: Record<MoveCause, number>;
  /** Whether the next step depends on the workloads' health. */
  awaitsHealth: boolean;
  /** A preview had to decide without an estimate that the hub would ask for. */
  guessed: boolean;
}

/** Whether new replicas go by room. */
export function fillsRoom({ spec }: Placement): boolean {
  return spec.clusters?.prefer !== undefined || spec.replicas?.weightBy === 'Capacity';
}

/** Whether the placement asks for estimates all the time. With only `clusters.count` it asks while it chooses. */
export function usesCapacity(placement: Placement): boolean {
  return fillsRoom(placement) || placement.spec.replicas?.whenUnschedulable === 'Move';
}

export function moveAfterMs({ spec }: Placement): number {
  return spec.replicas?.moveAfter ? parseDurationMs(spec.replicas.moveAfter) : CAPACITY.moveAfterMs;
}

export function returnAfterMs({ spec }: Placement): number {
  return spec.clusters?.returnAfter ? parseDurationMs(spec.clusters.returnAfter) : CAPACITY.returnAfterMs;
}

export function isSameQuestions(a: readonly Question[], b: readonly Question[] | undefined): boolean {
  return a === b || (a.length === b?.length && a.every(({ digest }, index) => digest === b[index]?.digest));
}

/** No cluster runs more, and a weight must stay small enough to divide by exactly. */
const MAX_FITS = 1_000_000;

/** Bounds all that an agent sent. */
export function readAnswer(answer: CapacityAnswer): Answer {
  return {
    digest: truncate(answer.digest, 64),
    error: truncate(answer.error, 300),
    fits: Math.min(answer.fits, MAX_FITS),
    scheduled: answer.scheduled,
    unschedulable: answer.unschedulable,
    limitedBy: truncate(answer.limitedBy, 300),
    byAdmission: answer.byAdmission,
    updating: answer.updating,
    pool: truncate(answer.pool, 320),
  };
}
