import { FINALIZER, HUB_NAMESPACE, PLACEMENT_BINDINGS, PLACEMENTS } from '@skein/common';
import { ensureNamespace, ignoreCodes, NAMESPACES, type KubeClient } from '@skein/kube';

/**
 * Creates the hub's namespace if it is missing. While the namespace is being deleted, this removes Skein's finalizers
 * in it and throws. Otherwise only a leader would remove them, and there can be no leader without the namespace.
 */
export async function ensureHubNamespace(client: KubeClient): Promise<void> {
  const namespace = await client.get(NAMESPACES, { name: HUB_NAMESPACE }).catch(ignoreCodes(403));
  if (!namespace) return ensureNamespace(client, HUB_NAMESPACE);
  if (!namespace.metadata.deletionTimestamp) return undefined;
  for (const resource of [PLACEMENT_BINDINGS, PLACEMENTS]) {
    const records = await client.list(resource, { namespace: HUB_NAMESPACE }).catch(ignoreCodes(404));
    for (const { metadata } of records ?? []) {
      if (!metadata.deletionTimestamp || !metadata.finalizers?.includes(FINALIZER)) continue;
      const finalizers = metadata.finalizers.filter((name) => name !== FINALIZER);
      const patch = { metadata: { resourceVersion: metadata.resourceVersion, finalizers } };
      await client.patch(resource, metadata, 'merge', patch).catch(ignoreCodes(404, 409));
    }
  }
  throw new Error(`the namespace ${HUB_NAMESPACE} is being deleted, and is made again once it has gone`);
}
