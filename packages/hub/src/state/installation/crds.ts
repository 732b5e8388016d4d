import { customResourceDefinitions, GROUP, shortHash, VERSION } from '@skein/common';
import {
  canonicalJson,
  CRDS,
  findCondition,
  ignoreCodes,
  sleep,
  type Condition,
  type KubeClient,
  type KubeObject,
} from '@skein/kube';
import { LIFECYCLE } from '../../model/timing.ts';

const RELEASE = `${GROUP}/release`;
const DIGEST = `${GROUP}/schema-digest`;
const TOUCHED = `${GROUP}/touched-at`;

/** Skein's CRDs, each marked with the release that it is from and a digest of its content. */
export function wantedCrds(): KubeObject[] {
  return customResourceDefinitions().map((crd) => {
    const annotations = { [RELEASE]: VERSION, [DIGEST]: shortHash(canonicalJson(crd['spec']), 16) };
    return { ...crd, metadata: { ...crd.metadata, annotations } };
  });
}

/** By their numbers. A pre-release, such as `1.0.0-rc.1`, comes before its release. */
function compareReleases(a: string, b: string): number {
  const key = (release: string): string => (release.includes('-') ? release.replace('-', ' a ') : `${release} b`);
  return key(a).localeCompare(key(b), 'en', { numeric: true });
}

/** An older hub leaves a newer one's CRD alone: its schema would drop the fields that it does not know. */
export function needsUpgrade(live: KubeObject, wanted: KubeObject): boolean {
  const [has, wants] = [live.metadata.annotations ?? {}, wanted.metadata.annotations ?? {}];
  const order = compareReleases(has[RELEASE] ?? '0', wants[RELEASE] ?? VERSION);
  return order < 0 || (order === 0 && has[DIGEST] !== wants[DIGEST]);
}

export function isEstablished(crd: KubeObject | undefined): boolean {
  const conditions = (crd?.['status'] as { conditions?: Condition[] } | undefined)?.conditions;
  return findCondition(conditions ?? undefined, 'Established')?.status === 'True';
}

/**
 * An API server establishes a CRD only when it sees that CRD change. One that restarts halfway would leave it unserved
 * until its next resync, five minutes later, so a CRD that takes too long is given a change.
 */
export async function whenEstablished(client: KubeClient, name: string, signal?: AbortSignal): Promise<void> {
  const startedAt = Date.now();
  for (let touched = false; ;) {
    const live = await client.get(CRDS, { name });
    if (isEstablished(live)) return;
    const waitedMs = Date.now() - startedAt;
    if (waitedMs > LIFECYCLE.establishMs)
      throw new Error(`the CRD ${name} is not served: "kubectl describe crd ${name}" says why`);
    if (live && !touched && waitedMs > LIFECYCLE.touchCrdMs) {
      const annotations = { ...live.metadata.annotations, [TOUCHED]: new Date().toISOString() };
      await client.update(CRDS, { ...live, metadata: { ...live.metadata, annotations } }).catch(ignoreCodes(404, 409));
      touched = true;
    }
    await sleep(LIFECYCLE.establishCheckMs, signal);
    signal?.throwIfAborted();
  }
}

/** Creates or upgrades one CRD and waits until it is served. Returns whether it wrote. Replicas may race here. */
export async function installCrd(client: KubeClient, wanted: KubeObject, signal?: AbortSignal): Promise<boolean> {
  const live = await client.get(CRDS, wanted.metadata);
  let written: KubeObject | undefined;
  if (!live) written = await client.create(CRDS, wanted).catch(ignoreCodes(409));
  else if (needsUpgrade(live, wanted) && !live.metadata.deletionTimestamp) {
    const annotations = { ...live.metadata.annotations, ...wanted.metadata.annotations };
    written = await client.update(CRDS, { ...wanted, metadata: { ...live.metadata, annotations } });
  }
  if (!isEstablished(live)) await whenEstablished(client, wanted.metadata.name, signal);
  return written !== undefined;
}
