import type { KubeClient } from './client.ts';
import { ignoreCodes } from './errors.ts';

/** The oldest version that `npm run test:versions` covers. The charts' `kubeVersion` says the same. */
export const OLDEST_KUBERNETES = '1.29';

/** For a version such as `v1.28.4-eks-1`. One that cannot be read is not too old. */
export function isTooOld(gitVersion: string): boolean {
  const minorOf = (version: string): number => Number(/^v?1\.(\d+)/.exec(version)?.[1]);
  return minorOf(gitVersion) < minorOf(OLDEST_KUBERNETES);
}

/** Rejects when the API server is too old. One that does not tell its version passes. */
export async function requireSupportedVersion(client: KubeClient): Promise<void> {
  const answer = await client.request<{ gitVersion?: string }>('GET', '/version').catch(ignoreCodes(403, 404));
  const { gitVersion = '' } = answer ?? {};
  if (!isTooOld(gitVersion)) return;
  throw new Error(
    `the API server at ${client.server} runs Kubernetes ${gitVersion}, but ${OLDEST_KUBERNETES} or later is needed`,
  );
}
