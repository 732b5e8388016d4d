import type { Answerer } from '@skein/agent';
import type { KubeObject } from '@skein/kube';
import { range } from '../measure/timing.ts';

export interface Sample {
  object: KubeObject;
  cells: unknown[];
}

/** Answers each list with copies of one real pod, in the form that an agent sends. They are encoded beforehand. */
export function copiesOf({ object, cells }: Sample, namespace: string, count: number): Answerer {
  const root = { root: `apps/Deployment/${namespace}/web`, placement: `${namespace}/app` };
  const lines = (content: object, row?: unknown[]): string =>
    range(count)
      .map((index) => ({ ...content, metadata: { ...object.metadata, namespace, name: `web-${index}` } }))
      .map((copy) => `${JSON.stringify({ type: 'ADDED', object: copy, cells: row, ...root })}\n`)
      .join('');
  const partial = { apiVersion: 'meta.k8s.io/v1', kind: 'PartialObjectMetadata' };
  const [objects, rows, bareRows] = [lines(object), lines(object, cells), lines(partial, cells)];
  return ({ verb }) => {
    const asked = verb.case === 'list' ? verb.value : undefined;
    return Promise.resolve({ body: [asked?.metadataOnly ? bareRows : asked?.cells ? rows : objects] });
  };
}
