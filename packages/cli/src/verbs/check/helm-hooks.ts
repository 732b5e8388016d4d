import { HELM, isSameRelease, listSome, releaseOf, type Placement, type ReleaseName } from '@skein/common';
import { nameKey, SECRETS, type KubeClient, type KubeObject, type ListOptions, type ResourceRef } from '@skein/kube';
import { directReader } from '../../fleet/reader.ts';
import { ifPermitted, readPlacements } from '../../fleet/records.ts';
import { placementsSelecting } from '../../fleet/selection.ts';
import { pass, warning, type Check } from './result.ts';

const JOBS: ResourceRef = { apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true };

/** The metadata of these objects, and the placements that could select them. A tenant sees only `namespace`. */
async function survey(
  client: KubeClient,
  namespace: string,
  resource: ResourceRef,
  options: ListOptions = {},
): Promise<{ objects: KubeObject[]; placements: Placement[]; where: string }> {
  const everywhere = await client.list(resource, { ...options, metadataOnly: true }).catch(ifPermitted);
  const objects = everywhere ?? (await client.list(resource, { ...options, namespace, metadataOnly: true }));
  const placements = await readPlacements(directReader(client), { namespace: everywhere ? undefined : namespace });
  return { objects, placements, where: everywhere ? '' : ` in ${namespace}` };
}

/** Helm waits for a hook Job to finish, and on a hub only one that some placement runs does. */
export function checkHelmHooks(namespace: string): Check {
  return async (client) => {
    const { objects, placements, where } = await survey(client, namespace, JOBS);
    const stranded: string[] = [];
    for (const job of objects.filter(({ metadata }) => metadata.annotations?.[HELM.hook])) {
      const selecting = await placementsSelecting(directReader(client), placements, { ...job, ...JOBS });
      // A hook does not say which release it is of.
      const mayRun = placements.some((placement) => releaseOf(placement)?.namespace === job.metadata.namespace);
      if (selecting.length === 0 && !mayRun) stranded.push(nameKey(job.metadata));
    }
    if (stranded.length === 0) return pass(`No hook Job${where} lacks a Placement.`);
    return warning(
      `No Placement selects the hook Job ${listSome(stranded)}, so Helm waits for it in vain. Run "kubectl skein place --helm-release NAME" before the release.`,
    );
  };
}

/** A release that is placed object by object rolls out in pieces, and its hooks run out of order. */
export function checkHelmReleases(namespace: string): Check {
  return async (client) => {
    const labelSelector = 'owner=helm,status notin (superseded,uninstalled)';
    const { objects, placements, where } = await survey(client, namespace, SECRETS, { labelSelector });
    const releases = objects.map(({ metadata }): ReleaseName => ({
      name: metadata.labels?.['name'] ?? '',
      namespace: metadata.namespace ?? '',
    }));
    // A release whose namespace no placement reaches may be meant for the hub itself.
    const mayPlace = (placement: Placement, release: ReleaseName): boolean =>
      placement.metadata.namespace
        ? placement.metadata.namespace === release.namespace && !releaseOf(placement)
        : (placement.spec.resources?.some(({ kind, name }) => kind === 'Namespace' && name === release.namespace) ??
          false);
    const unnamed = releases.filter(
      (release) =>
        placements.some((placement) => mayPlace(placement, release)) &&
        !placements.some((placement) => isSameRelease(releaseOf(placement), release)),
    );
    const [first] = unnamed;
    if (!first) return pass(`No Helm release${where} is placed object by object.`);
    return warning(
      `No Placement names the Helm release ${listSome([...new Set(unnamed.map(nameKey))])}, so it rolls out object by object. Put "helmRelease: {name: ${first.name}}" in spec.resources, which orders its hooks too.`,
    );
  };
}
