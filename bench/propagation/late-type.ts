import { PLACEMENTS } from '@skein/common';
import { CRDS, NAMESPACES, sleep, type KubeObject, type ResourceRef } from '@skein/kube';
import { waitFor, type Fleet } from '@skein/sandbox';
import * as objects from '../measure/objects.ts';
import { untilQuiet } from '../measure/quiet.ts';
import { range, timeMs } from '../measure/timing.ts';

const SAMPLES = 3;
const POLL_MS = 20;

function definitionOf({ apiVersion, kind, plural }: ResourceRef): KubeObject {
  const [group, name] = apiVersion.split('/');
  const versions = [{ name, served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
  const spec = { group, scope: 'Namespaced', names: { kind, plural }, versions };
  return { apiVersion: CRDS.apiVersion, kind: CRDS.kind, metadata: { name: `${plural}.${group}` }, spec };
}

/** The times from creating a CRD on one member until the object that waited for it is there. */
export async function timeLateTypes({ hub, members }: Fleet): Promise<number[]> {
  const times: number[] = [];
  for (const index of range(SAMPLES)) {
    const [namespace, { client }] = [`late-${index}`, members[index % members.length] as Fleet['members'][number]];
    const type = { apiVersion: `${namespace}.example.com/v1`, kind: 'Thing', plural: 'things', namespaced: true };
    const thing = { apiVersion: type.apiVersion, kind: type.kind, metadata: { namespace, name: 'one' } };
    await hub.client.create(NAMESPACES, objects.namespace(namespace));
    await hub.client.create(CRDS, definitionOf(type));
    await waitFor('the hub to serve the type', () => hub.client.create(type, thing).then(Boolean, () => false));
    const resources = [{ apiVersion: type.apiVersion, kind: type.kind }];
    await hub.client.create(PLACEMENTS, objects.placement(namespace, { resources }));
    await untilQuiet([hub]);
    const install = async (): Promise<void> => {
      await client.create(CRDS, definitionOf(type));
      while (!(await client.get(type, thing.metadata))) await sleep(POLL_MS);
    };
    times.push(await timeMs(install));
  }
  return times;
}
