import { getAt, isRecord, type KubeObject } from '@skein/kube';
import type { Aggregation, MemberView } from '../model/contract.ts';
import { withValueAt } from '../model/fields.ts';
import type { Kind } from '../kinds/kind.ts';

/** Where hooks written for Karmada look for the hub generation that a member's object came from. */
const TEMPLATE_GENERATION = 'resourcetemplate.karmada.io/generation';

/** What an object holds at the kind's status paths: the value itself, or for several paths an object with them all. */
export function statusAtPaths(object: KubeObject, paths: readonly string[]): unknown {
  if (paths.length === 1) return getAt(object, paths[0] ?? '');
  return paths.reduce((picked, path) => withValueAt(picked, path, getAt(object, path)), {});
}

export function withStatus(object: KubeObject, paths: readonly string[], status: unknown): KubeObject {
  return paths.reduce(
    (result, path) => withValueAt(result, path, paths.length === 1 ? status : getAt(status, path)),
    object,
  );
}

async function reflectStatus(
  { observed, reachable, current }: MemberView,
  hub: KubeObject,
  kind: Kind,
): Promise<unknown> {
  if (!observed || !reachable) return undefined;
  const raw = statusAtPaths(observed, kind.paths);
  if (!kind.hooks.InterpretStatus) return raw;
  const generation = `${(hub.metadata.generation ?? 1) - (current ? 0 : 1)}`;
  const asked = `${generation}/${observed.metadata.generation}`;
  const known = isRecord(raw) ? kind.reflected.get(raw) : undefined;
  if (known?.asked === asked) return known.status;
  const annotations = { ...observed.metadata.annotations, [TEMPLATE_GENERATION]: generation };
  const status = await kind.hooks.InterpretStatus({ ...observed, metadata: { ...observed.metadata, annotations } });
  if (isRecord(raw)) kind.reflected.set(raw, { asked, status });
  return status;
}

/** Each member's status as `InterpretStatus` gives it, or `undefined` for a member that has not reported. */
export function reflectStatuses({ members, object }: Aggregation, kind: Kind): Promise<unknown[]> {
  return Promise.all(members.map((member) => reflectStatus(member, object, kind)));
}
