import { randomBytes } from 'node:crypto';
import { PLACEMENTS, type Override, type PlacementSpec } from '@skein/common';
import {
  CONFIG_MAPS,
  DEPLOYMENTS,
  resourcePath,
  type KubeClient,
  type KubeObject,
  type ResourceRef,
} from '@skein/kube';
import { deployment, placement } from '../measure/objects.ts';
import { range } from '../measure/timing.ts';

/** One way for a tenant to load the hub. All of it is within the hub's limits, so none of it is refused. */
export interface Flood {
  title: string;
  type: ResourceRef;
  objects(namespace: string): KubeObject[];
  placements(namespace: string): KubeObject[];
  /** The edit with this number. The next is sent as soon as it is answered. */
  edit(client: KubeClient, namespace: string, number: number): Promise<unknown>;
}

/** The answer is not parsed, since this process also keeps the time. */
function patch(client: KubeClient, type: ResourceRef, namespace: string, name: string, body: unknown): Promise<string> {
  const contentType = 'application/merge-patch+json';
  return client.text('PATCH', resourcePath(type, { namespace, name }), { body, contentType });
}

function named(namespace: string, name: string, spec: PlacementSpec): KubeObject {
  return { ...placement(namespace, spec), metadata: { namespace, name } };
}

const ofKind = (kind: string): PlacementSpec => ({ resources: [{ kind }] });
const annotated = (value: number): Record<string, unknown> => ({ metadata: { annotations: { edit: String(value) } } });
const deployments = (namespace: string, count: number): KubeObject[] =>
  range(count).map((index) => deployment(namespace, `app-${index}`));

/** Random text does not compress. */
const NOISE = randomBytes(384 * 1024).toString('base64');

/** Only the first differs from edit to edit. The later ones set the same field again, so members see no change. */
function overrides(edit: number): Override[] {
  return range(100).map((index) => ({ patch: annotated(index === 0 ? edit : -index) }));
}

export const FLOODS: Record<string, Flood> = {
  edits: {
    title: 'Edits 200 Deployments',
    type: DEPLOYMENTS,
    objects: (namespace) => deployments(namespace, 200),
    placements: (namespace) => [placement(namespace, ofKind('Deployment'))],
    edit: (client, namespace, number) =>
      patch(client, DEPLOYMENTS, namespace, `app-${number % 200}`, annotated(number)),
  },
  placements: {
    title: 'Edits one Deployment that 50 Placements select',
    type: DEPLOYMENTS,
    objects: (namespace) => deployments(namespace, 1),
    placements: (namespace) => range(50).map((index) => named(namespace, `app-${index}`, ofKind('Deployment'))),
    edit: (client, namespace, number) => patch(client, DEPLOYMENTS, namespace, 'app-0', annotated(number)),
  },
  overrides: {
    title: 'Edits 100 overrides of 100 Deployments each',
    type: DEPLOYMENTS,
    objects: (namespace) => deployments(namespace, 100),
    placements: (namespace) => [placement(namespace, { ...ofKind('Deployment'), overrides: overrides(0) })],
    edit: (client, namespace, number) =>
      patch(client, PLACEMENTS, namespace, 'app', { spec: { overrides: overrides(number) } }),
  },
  large: {
    title: 'Edits 10 ConfigMaps of 512 KiB',
    type: CONFIG_MAPS,
    objects: (namespace) =>
      range(10).map((index) => ({
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { namespace, name: `large-${index}` },
        data: { noise: NOISE },
      })),
    placements: (namespace) => [placement(namespace, ofKind('ConfigMap'))],
    edit: (client, namespace, number) =>
      patch(client, CONFIG_MAPS, namespace, `large-${number % 10}`, annotated(number)),
  },
};
