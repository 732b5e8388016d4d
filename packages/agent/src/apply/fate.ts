import { ANNOTATIONS, groupKindOfKey } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import { MARKS } from '../fields/marks.ts';
import type { ApplyRecord, Claim } from '../inventory/model.ts';

const HOLDS_DATA = [
  '/Namespace',
  'apiextensions.k8s.io/CustomResourceDefinition',
  '/PersistentVolume',
  '/PersistentVolumeClaim',
];

/** Deleting such an object destroys what others put in it. */
export function holdsData(key: string): boolean {
  return HOLDS_DATA.includes(groupKindOfKey(key));
}

export type Fate = 'delete' | 'release' | 'forget' | 'held';

/** What becomes of a live object when its last claims are removed. Wherever they disagree, it stays. */
export function fateOf(
  key: string,
  live: KubeObject,
  claims: readonly Claim[],
  record: ApplyRecord | undefined,
  hub: string,
): Fate {
  const { uid, labels, annotations } = live.metadata;
  const owner = labels?.[MARKS.hub];
  const ours = record?.uid === undefined ? owner === hub : record.uid === uid && (owner ?? hub) === hub;
  // Without a label, a released object is one whose release was not stored before a crash.
  if (!ours || (owner === undefined && labels?.[MARKS.releasedBy] === hub)) return 'forget';
  const precious = holdsData(key) || record?.adopted === true || annotations?.[MARKS.adopted] === 'true';
  const stays = ({ keep, annotated }: Claim): boolean =>
    keep || annotated === 'Keep' || (precious && annotated !== 'Delete');
  if (claims.some(stays) || annotations?.[ANNOTATIONS.whenRemoved] === 'Keep') return 'release';
  return annotations?.[ANNOTATIONS.hold] === 'true' ? 'held' : 'delete';
}
