import type { KubeClient } from './client.ts';
import { ignoreCodes } from './errors.ts';
import { NAMESPACES } from './resources.ts';

/** Creates the namespace if it is missing. One that we may not read is taken to exist. */
export async function ensureNamespace(client: KubeClient, name: string): Promise<void> {
  const missing = await client.get(NAMESPACES, { name }).then((found) => !found, ignoreCodes(403));
  if (missing)
    await client
      .create(NAMESPACES, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } })
      .catch(ignoreCodes(409));
}
