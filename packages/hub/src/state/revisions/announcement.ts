// A revision that replaces one shard of its parent can be announced on that shard's Secret. One write then stores both
// the content and the revision, and any leader can write the snapshot from the announcement and the parent.
import { ANNOTATIONS, GROUP, RESOURCE_SNAPSHOTS, type ResourceSnapshot, type ShardReference } from '@skein/common';
import { jsonEqual, type KubeObject } from '@skein/kube';
import { memoize } from '../../model/memoize.ts';
import { newRecord } from '../../model/records.ts';

export const ANNOUNCES = `${GROUP}/announces`;

type Spec = ResourceSnapshot['spec'];

/** All in which a snapshot differs from its parent. Its seal covers the whole snapshot, so nothing else needs trust. */
export interface Announcement extends Pick<Spec, 'revision' | 'digest' | 'usage'> {
  name: string;
  seal: string;
  /** The name of the parent's snapshot. */
  parent: string;
  /** The names of the parent's shard, and of the one in its place. */
  replaces: string;
  shard: string;
}

function specOf({ revision, digest, usage, replaces, shard }: Announcement, parent: Spec): Spec {
  const [own, ...earlier] = parent.ancestry;
  const ancestry = [{ timeline: own?.timeline ?? '', revision }, ...earlier];
  return { ...parent, revision, ancestry, digest, usage, shards: parent.shards.replace(replaces, () => shard) };
}

/** `undefined` unless the sealed `snapshot` follows `parent` on its timeline, and differs from it only by this shard. */
export function announcementOf(
  snapshot: ResourceSnapshot,
  parent: ResourceSnapshot,
  { bucket, name: shard }: ShardReference,
): Announcement | undefined {
  const { name, annotations } = snapshot.metadata;
  const { revision, digest, usage } = snapshot.spec;
  const replaces = new RegExp(`(?:^| )${bucket}:(\\w+)`).exec(parent.spec.shards)?.[1];
  const seal = annotations?.[ANNOTATIONS.seal];
  if (!replaces || !seal) return undefined;
  const announcement = { name, seal, parent: parent.metadata.name, revision, digest, usage, replaces, shard };
  return jsonEqual(specOf(announcement, parent.spec), snapshot.spec) ? announcement : undefined;
}

/** The announced snapshot. The caller must check its seal. */
export function announcedSnapshot(
  placementKey: string,
  announcement: Announcement,
  parent: ResourceSnapshot,
): ResourceSnapshot {
  const record = newRecord(RESOURCE_SNAPSHOTS, placementKey, announcement.name);
  record.metadata.annotations = { ...record.metadata.annotations, [ANNOTATIONS.seal]: announcement.seal };
  return { ...record, spec: specOf(announcement, parent.spec) };
}

/** What a shard's Secret announces, if anything that can be read. */
export const announcementIn = memoize(({ metadata }: KubeObject): Announcement | undefined => {
  try {
    const read = JSON.parse(metadata.annotations?.[ANNOUNCES] ?? '{}') as Announcement;
    const texts = [read.name, read.seal, read.parent, read.replaces, read.shard];
    return texts.every((text) => typeof text === 'string') ? read : undefined;
  } catch {
    return undefined;
  }
});
