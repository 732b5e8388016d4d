import { HUB_LEASE, HUB_NAMESPACE } from '@skein/common';
import { LEASES, type Lease } from '@skein/kube';
import type { Reader } from './reader.ts';
import { ifPermitted } from './records.ts';

/** This machine's clock may differ from the hub's. */
const CLOCK_MARGIN_MS = 15_000;

/** The hub that leads, or why none does. Rejects without the right to read the lease. */
export async function readLeader(reader: Reader): Promise<{ leader?: string; vacancy?: string }> {
  const lease = await reader.get<Lease>(LEASES, { namespace: HUB_NAMESPACE, name: HUB_LEASE });
  const { holderIdentity, renewTime = '', leaseDurationSeconds = 0 } = lease?.spec ?? {};
  if (!holderIdentity) return { vacancy: 'No skein-hub is leading' };
  const fresh = Date.now() < Date.parse(renewTime) + leaseDurationSeconds * 1000 + CLOCK_MARGIN_MS;
  return fresh
    ? { leader: holderIdentity }
    : { vacancy: `No skein-hub has led since ${renewTime.replace(/\.\d+/, '')}` };
}

/** Warns when no hub replica leads, since every status then stays as it was last written. */
export async function leaderWarnings(reader: Reader): Promise<string[]> {
  const { vacancy } = (await readLeader(reader).catch(ifPermitted)) ?? {};
  return vacancy ? [`${vacancy}, so this status may be out of date.`] : [];
}
