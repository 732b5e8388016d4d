import { listSome } from '@skein/common';
import { nameKey, type ResourceRef } from '@skein/kube';
import { directReader } from '../../fleet/reader.ts';
import { ifPermitted, readPlacements } from '../../fleet/records.ts';
import { placementsSelecting } from '../../fleet/selection.ts';
import { pass, warning, type Check } from './result.ts';

const JOBS: ResourceRef = { apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true };

/** Helm waits for a hook Job to finish, and on a hub only a placed Job does. A tenant's check covers `namespace`. */
export function checkHelmHooks(namespace: string): Check {
  return async (client) => {
    const reader = directReader(client);
    const everywhere = await reader.list(JOBS, { metadataOnly: true }).catch(ifPermitted);
    const jobs = everywhere ?? (await reader.list(JOBS, { namespace, metadataOnly: true }));
    const hooks = jobs.filter(({ metadata }) => metadata.annotations?.['helm.sh/hook']);
    const placements = await readPlacements(reader, { namespace: everywhere ? undefined : namespace });
    const stranded: string[] = [];
    for (const job of hooks) {
      if ((await placementsSelecting(reader, placements, job)).length === 0) stranded.push(nameKey(job.metadata));
    }
    if (stranded.length === 0) return pass(`No hook Job${everywhere ? '' : ` in ${namespace}`} lacks a Placement.`);
    return warning(
      `No Placement selects the hook Job ${listSome(stranded)}, so Helm waits for it in vain. Apply one before the release.`,
    );
  };
}
