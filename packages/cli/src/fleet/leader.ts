import { json } from 'node:stream/consumers';
import { ANNOTATIONS, HUB_LEASE, HUB_MANAGER, HUB_NAMESPACE } from '@skein/common';
import { ignoreCodes, LEASES, resourcePath, timestamp, type KubeClient, type Lease } from '@skein/kube';
import type { Freshness } from './freshness.ts';

/** How late a renewal may be. With the default period of 2 s, a silent hub is noticed after 7 s. */
const LATE_MS = 5000;
/** For a hub that does not state its period: the default period's share of the default duration. */
const PERIOD_PER_DURATION = 2 / 15;

const UNVERIFIED: Freshness = {
  state: 'Unverified',
  cause:
    `You may not read the Lease ${HUB_NAMESPACE}/${HUB_LEASE}, which shows whether skein-hub runs. ` +
    "Ask the hub's administrator for the right to get it.",
};

export interface LeaderStatus {
  leader?: string;
  /** Why no hub leads. */
  vacancy?: string;
  /** The time since a hub last led, when none does. */
  ageSeconds?: number;
}

/**
 * When the Lease was last renewed. `renewTime` is on the hub's clock, which may be wrong. The API server stamps the
 * hub's writes in `managedFields` with its own, so that stamp is preferred.
 */
function renewedAtMs({ metadata, spec }: Lease): number {
  const write = metadata.managedFields?.find(
    ({ manager, fieldsV1 }) => manager === HUB_MANAGER && 'f:renewTime' in Object(fieldsV1?.['f:spec']),
  );
  return Date.parse(write?.time ?? spec?.renewTime ?? '');
}

/** What the Lease says at `nowMs`, which is a time on the API server's clock. */
export function leaderStatus(lease: Lease | undefined, nowMs: number): LeaderStatus {
  const renewedMs = lease ? renewedAtMs(lease) : NaN;
  if (!lease || Number.isNaN(renewedMs)) return { vacancy: 'No skein-hub is leading' };
  const { holderIdentity, leaseDurationSeconds = 0 } = lease.spec ?? {};
  const periodMs =
    Number(lease.metadata.annotations?.[ANNOTATIONS.renewPeriodMs]) ||
    Math.round(leaseDurationSeconds * 1000 * PERIOD_PER_DURATION);
  if (holderIdentity && nowMs - renewedMs < periodMs + LATE_MS) return { leader: holderIdentity };
  return {
    vacancy: `No skein-hub has led since ${timestamp(renewedMs)}`,
    ageSeconds: Math.max(0, Math.floor((nowMs - renewedMs) / 1000)),
  };
}

/** The hub that leads, or why none does. Rejects without the right to read the Lease. */
export async function readLeader(client: KubeClient, silenceMs?: number): Promise<LeaderStatus> {
  const path = resourcePath(LEASES, { namespace: HUB_NAMESPACE, name: HUB_LEASE });
  const response = await client.open('GET', path, { silenceMs }).catch(ignoreCodes(404));
  const nowMs = Date.parse(response?.headers.date ?? '') || Date.now();
  return leaderStatus(response && ((await json(response)) as Lease), nowMs);
}

/** While no hub leads, every status stays as it was last written. */
export async function readFreshness(client: KubeClient, silenceMs?: number): Promise<Freshness> {
  const status = await readLeader(client, silenceMs).catch(ignoreCodes(403));
  if (!status) return UNVERIFIED;
  return status.leader
    ? { state: 'Live' }
    : { state: 'Old', cause: `${status.vacancy}.`, ageSeconds: status.ageSeconds };
}
