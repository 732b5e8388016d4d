import type { Health } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import type { Fleet } from './fleet.ts';
import type { Dependency, MemberHints, Replicas, StatusItem, HealthResult } from './contract.ts';
import type { Fields } from './fields.ts';

/** What Skein itself can work out about a kind: built in, generic or by `rules`. All of it is synchronous. */
export interface Interpretation {
  /** Its controller always reports `observedGeneration`, so an object without one has not been seen. */
  reportsGeneration?: boolean;
  health: (object: KubeObject) => HealthResult;
  /** The hub object's value at `fleet.path`. */
  aggregate: (fleet: Fleet) => Fields;
  /** Whether the API server lets `next` follow `previous`. Default: always. */
  mayFollow?: (next: Fields, previous: Fields) => boolean;
  replicas: (object: KubeObject) => Replicas | undefined;
  reviseReplicas: (object: KubeObject, replicas: number) => KubeObject;
  dependencies: (object: KubeObject) => Dependency[];
}

/** The rules for when objects of one kind are at rest, which means idle by design. */
export interface Rest {
  /** Why a member's object rests, if it does. It has been found healthy, or progressing on its present content. */
  why: (object: KubeObject, healthResult: HealthResult, hints: MemberHints) => string | undefined;
  /** Whether it would rest on a cluster that has `present` now. Unset where only the cluster can tell. */
  expected?: (object: KubeObject, present: KubeObject | undefined) => boolean;
}

/** The operations as a script or webhook answers them. */
export interface Hooks {
  InterpretStatus: (object: KubeObject) => Promise<unknown>;
  /** `false` says only "not healthy", and leaves it to the kind's usual rule whether the object has failed. */
  InterpretHealth: (object: KubeObject) => Promise<boolean | HealthResult>;
  AggregateStatus: (object: KubeObject, items: StatusItem[] | undefined) => Promise<KubeObject>;
  InterpretReplica: (object: KubeObject) => Promise<Replicas>;
  ReviseReplica: (object: KubeObject, replicas: number) => Promise<KubeObject>;
  InterpretDependency: (object: KubeObject) => Promise<Dependency[]>;
}

export const HEALTHY: HealthResult = { health: 'Healthy' };
export const UNOBSERVED: HealthResult = progressing(
  'its controller has not seen the latest change',
  'status.observedGeneration',
);

/** Whether the status describes earlier content, whichever field shows that. */
export function isUnobserved({ message }: HealthResult): boolean {
  return message === UNOBSERVED.message;
}

export function progressing(message: string, field?: string): HealthResult {
  return { health: 'Progressing', message, ...(field && { field }) };
}

export function unhealthy(message: string, field?: string): HealthResult {
  return { health: 'Unhealthy', message, ...(field && { field }) };
}

export function unknown(message: string): HealthResult {
  return { health: 'Unknown', message };
}

/** Each health as hooks and `kubectl skein interpret` spell it. */
export const HEALTH_WORDS = {
  Healthy: 'Healthy',
  Progressing: 'Progressing',
  Unhealthy: 'Failed',
  Unknown: 'Unknown',
} as const satisfies Record<Health, string>;
