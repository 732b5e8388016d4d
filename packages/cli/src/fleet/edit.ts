import { MEMBER_CLUSTERS, type MemberCluster, type Placement } from '@skein/common';
import { isApiError, type KubeClient, type KubeObject, type ResourceRef } from '@skein/kube';
import { directReader } from './reader.ts';
import { placementResource, readMember, readPlacement } from './records.ts';

const TRIES = 10;

/** What to merge into the latest version of an object, or `undefined` for nothing. It may be asked again. */
type Change<T> = (object: T) => { spec?: object; annotations?: Record<string, string | null> } | undefined;

/** Patches an object, and starts again on a conflict. Returns false when there was nothing to change. */
async function edit<T extends KubeObject>(
  client: KubeClient,
  resource: ResourceRef,
  read: () => Promise<T>,
  change: Change<T>,
): Promise<boolean> {
  for (let attempt = 1; ; attempt++) {
    const object = await read();
    const wanted = change(object);
    if (!wanted) return false;
    const metadata = { resourceVersion: object.metadata.resourceVersion, annotations: wanted.annotations };
    try {
      await client.patch(resource, object.metadata, 'merge', { metadata, spec: wanted.spec });
      return true;
    } catch (error) {
      if (!isApiError(error, 409) || attempt === TRIES) throw error;
    }
  }
}

export function editPlacement(client: KubeClient, key: string, change: Change<Placement>): Promise<boolean> {
  return edit(client, placementResource(key), () => readPlacement(directReader(client), key), change);
}

export function editMember(client: KubeClient, name: string, change: Change<MemberCluster>): Promise<boolean> {
  return edit(client, MEMBER_CLUSTERS, () => readMember(directReader(client), name), change);
}
