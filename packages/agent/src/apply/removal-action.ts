import { ANNOTATIONS, groupKindOfKey } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import { MARKS } from '../fields/marks.ts';
import type { ApplyRecord, Owner } from '../inventory/model.ts';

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

export type RemovalAction = 'delete' | 'release' | 'forget' | 'held';

/** Decides what to do with a live object when its last owners are removed. If any owner keeps it, it stays. */
export function removalActionFor(
  key: string,
  live: KubeObject,
  owners: readonly Owner[],
  record: ApplyRecord | undefined,
  hub: string,
): RemovalAction {
  const { uid, labels, annotations } = live.metadata;
  const hubLabel = labels?.[MARKS.hub];
  const ours = record?.uid === undefined ? hubLabel === hub : record.uid === uid && (hubLabel ?? hub) === hub;
  // An object with the released-by label and no hub label was released just before a crash, and needs nothing more.
  if (!ours || (hubLabel === undefined && labels?.[MARKS.releasedBy] === hub)) return 'forget';
  const precious = holdsData(key) || record?.adopted === true || annotations?.[MARKS.adopted] === 'true';
  const stays = ({ keep, annotated, undone }: Owner): boolean =>
    keep || annotated === 'Keep' || (undone && record?.resumed === uid) || (precious && annotated !== 'Delete');
  if (owners.some(stays) || annotations?.[ANNOTATIONS.whenRemoved] === 'Keep') return 'release';
  return annotations?.[ANNOTATIONS.hold] === 'true' ? 'held' : 'delete';
}
