import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MEMBER_CLUSTERS, type MemberCluster } from '@skein/common';
import { findCondition } from '@skein/kube';
import { startFleet, type Fleet, type FleetOptions } from './fleet.ts';

export interface RegionOptions extends FleetOptions {
  /** Its name as a member of the parent. */
  name: string;
  /** Default: the gRPC address of the parent's first hub. */
  parentAddress?: string;
}

/** The flags with which a `skein-hub` joins this fleet as a region. */
export async function parentFlags(
  parent: Fleet,
  name: string,
  address: string = parent.hubProcess.grpcAddress,
): Promise<string[]> {
  const tokenFile = join(parent.hub.directory, `join-token-${name}`);
  writeFileSync(tokenFile, await parent.createToken({ clusterName: name }), { mode: 0o600 });
  return ['--parent', address, '--parent-cluster-name', name, '--parent-token-file', tokenFile];
}

/** Starts a fleet whose hub is a member of `parent`, and waits until it is Ready there. The caller stops it. */
export async function startRegion(parent: Fleet, { name, parentAddress, ...options }: RegionOptions): Promise<Fleet> {
  const hubArgs = [...(await parentFlags(parent, name, parentAddress)), ...(options.hubArgs ?? [])];
  const region = await startFleet({ ...options, hubArgs, hubPlane: { name, ...options.hubPlane } });
  try {
    await region.hubProcess.waitFor(`${name} to be Ready`, async () => {
      const cluster = await parent.hub.client.get<MemberCluster>(MEMBER_CLUSTERS, { name });
      if (findCondition(cluster?.status?.conditions, 'Ready')?.status === 'True') return true;
      throw new Error(`the end of its hub's log:\n${region.hubProcess.tail(5)}`);
    });
    return region;
  } catch (error) {
    await region.stop();
    throw error;
  }
}
