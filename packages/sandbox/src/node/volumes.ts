import { Cache, ignoreCodes, nameKey, WorkQueue, type KubeClient, type KubeObject } from '@skein/kube';

const CLAIMS = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', plural: 'persistentvolumeclaims', namespaced: true };
const VOLUMES = { apiVersion: 'v1', kind: 'PersistentVolume', plural: 'persistentvolumes', namespaced: false };
const CLASSES = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', plural: 'storageclasses', namespaced: false };

interface Claim extends KubeObject {
  spec: {
    accessModes: string[];
    resources: { requests: { storage: string } };
    storageClassName?: string;
    volumeMode?: string;
    volumeName?: string;
  };
}

function volumeFor({ metadata: { namespace, name, uid }, spec }: Claim): KubeObject {
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: `simulated-${uid}` },
    spec: {
      accessModes: spec.accessModes,
      capacity: spec.resources.requests,
      storageClassName: spec.storageClassName,
      volumeMode: spec.volumeMode,
      claimRef: { namespace, name, uid },
      csi: { driver: 'sandbox.skein.dev', volumeHandle: uid },
    },
  };
}

/** Whether its class binds at the first use, and the scheduler has picked no node for it yet. */
async function awaitsConsumer(client: KubeClient, { metadata, spec }: Claim): Promise<boolean> {
  if (!spec.storageClassName || metadata.annotations?.['volume.kubernetes.io/selected-node']) return false;
  const storageClass = await client.get(CLASSES, { name: spec.storageClassName });
  return storageClass?.['volumeBindingMode'] === 'WaitForFirstConsumer';
}

/** Gives each claim a volume with nothing behind it, so that its pods can be scheduled. Returns the way to stop. */
export function provisionVolumes(client: KubeClient): () => Promise<void> {
  const claims = new Cache<Claim>(client, CLAIMS);
  const queue = new WorkQueue({
    name: 'simulated-volumes',
    async reconcile(key) {
      const claim = claims.get(key);
      if (!claim || claim.spec.volumeName || (await awaitsConsumer(client, claim))) return;
      await client.create(VOLUMES, volumeFor(claim)).catch(ignoreCodes(409));
    },
  });
  claims.onChange((claim) => claim && queue.add(nameKey(claim.metadata)));
  return () => {
    claims.stop();
    return queue.stop();
  };
}
