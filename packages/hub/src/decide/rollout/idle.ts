import type { Interpreter } from '@skein/interpreter';
import { parseJson, type KubeObject } from '@skein/kube';
import type { Target } from '../../model/plan.ts';
import type { Rendered } from '../../model/works.ts';
import { hasShare } from '../health/placement-health.ts';
import { dividedIn } from '../render/render.ts';

/** Whether the division of replicas has left a cluster without any workload to run. */
export function isIdle(target: Target | undefined, kinds: Pick<Interpreter, 'activity'>): boolean {
  const works = [...(target?.works.values() ?? [])];
  const divided = works.flatMap(({ shard }) => dividedIn(shard));
  if (divided.length === 0 || divided.some(({ key }) => hasShare(target, key))) return false;
  const runs = ({ source, json }: Rendered): boolean =>
    !source.divided && kinds.activity(parseJson<KubeObject>(json), undefined).isWorkload;
  return !works.some(({ manifests }) => manifests.values().some(runs));
}
