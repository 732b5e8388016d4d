import type { KubeObject } from '@skein/kube';

/** What an interpreter said. Neither field is set while its script or webhook is still running. */
export interface Answer<T> {
  value?: { is: T };
  error?: string;
}

/** A call to a ResourceInterpreter's script or webhook that a plan needs. */
export type HookCall = {
  /** Names the operation and its arguments. */
  id: string;
  object: KubeObject;
} & ({ operation: 'dependencies' | 'replicas' } | { operation: 'reviseReplicas'; replicas: number });

/** By the ID of a call. */
export type HookAnswers = ReadonlyMap<string, Answer<unknown>>;
