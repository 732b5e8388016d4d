import { compareText, describeObject, describePlacement, listSome } from '@skein/common';
import { jsonEqual, type KubeObject } from '@skein/kube';
import { invalid } from '../../shell/exit.ts';
import { note, printObjects, warn, type DataFormat } from '../../shell/output.ts';
import { masked } from './mask.ts';
import type { Preview, PreviewOptions } from './preview.ts';

export function render({ placements, covers }: Preview, options: PreviewOptions & { output?: DataFormat }): void {
  const chosen = [...new Set(placements.flatMap(({ plan }) => plan.clusters))].sort();
  if (!options.clusterName && chosen.length > 1)
    throw invalid(`say which cluster with --cluster-name: ${listSome(chosen)}`);
  const cluster = options.clusterName ?? chosen[0] ?? '';

  const objects = new Map<string, KubeObject>();
  // A ClusterPlacement's key starts with the slash, which sorts first. Its content is the one that takes precedence.
  for (const { key: placement, plan } of placements.toSorted((a, b) => compareText(a.key, b.key))) {
    for (const [key, object] of plan.objectsOn(cluster)) {
      if (!covers(key)) continue;
      if (!objects.has(key)) objects.set(key, object);
      else if (!jsonEqual(objects.get(key), object))
        warn(`${describePlacement(placement)} wants other content for ${describeObject(key)}, which is a Conflict`);
    }
  }
  if (objects.size === 0)
    note(`Nothing of this goes to ${cluster || 'any cluster'}. "kubectl skein why" tells why not.`);
  const sorted = [...objects].sort(([a], [b]) => compareText(a, b));
  printObjects(
    sorted.map(([, object]) => masked(object)),
    options.output ?? 'yaml',
  );
}
