// For specs: fleets described in a line.
import type { KubeObject } from '@skein/kube';
import type { Aggregation, Interpreter, MemberView } from './model/contract.ts';

/** Generations of members differ from the hub's, so that a copied one shows. */
export const HUB_GENERATION = 3;
export const MEMBER_GENERATION = 70;

const NAMES = ['east', 'north', 'west'];

export function hubObject(apiVersion: string, kind: string, fields: object = {}): KubeObject {
  return { apiVersion, kind, metadata: { namespace: 'shop', name: 'web', generation: HUB_GENERATION }, ...fields };
}

/** A member's own fields, such as `status`, and how it stands. `undefined` for one that has not reported. */
export type Report =
  | (Partial<Pick<MemberView, 'current' | 'reachable' | 'failure'>> & Record<string, unknown>)
  | undefined;

async function toView(interpreter: Interpreter, object: KubeObject, report: Report, i: number): Promise<MemberView> {
  const { current = report !== undefined, reachable = true, failure, ...fields } = report ?? {};
  const metadata = { ...object.metadata, generation: MEMBER_GENERATION };
  const observed = report && { ...object, status: undefined, metadata, ...fields };
  const healthResult = observed ? await interpreter.health(observed) : ({ health: 'Unknown' } as const);
  return {
    clusterName: NAMES[i] ?? `zone-${i}`,
    desired: object,
    observed,
    current,
    reachable,
    failure,
    healthResult,
    autoscaled: false,
  };
}

export async function aggregateOf(
  interpreter: Interpreter,
  object: KubeObject,
  reports: Report[],
  options: Partial<Aggregation> = {},
): Promise<KubeObject> {
  const members = await Promise.all(reports.map((report, i) => toView(interpreter, object, report, i)));
  return interpreter.aggregate({
    object,
    members,
    mode: 'Aggregate',
    replicaCounts: 'Total',
    divided: false,
    ...options,
  });
}
