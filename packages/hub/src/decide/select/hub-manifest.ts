import { ANNOTATIONS, runsOnce } from '@skein/common';
import { groupKindOf, type KubeObject } from '@skein/kube';
import type { Digester } from '../../model/digester.ts';
import { isTooDeep, toManifest, type Manifest } from '../../model/manifest.ts';
import { findFilled } from '../defaults/find-filled.ts';
import { keptManagers } from '../defaults/kept-managers.ts';
import type { Rules } from '../defaults/rules.ts';
import { whyNeverSent } from './placeable.ts';
import { prepareManifest } from './prepare.ts';

export interface HubManifestInput {
  digester: Digester;
  statusPaths: readonly string[];
  /** The defaults in the CRD of a custom resource. */
  schema: Rules | undefined;
}

/** A hub object as it is selected, or `undefined` if it can never be sent. */
export function hubManifest(
  object: KubeObject,
  { digester, statusPaths, schema }: HubManifestInput,
): Manifest | undefined {
  if (whyNeverSent(object) || isTooDeep(object)) return undefined;
  const prepared = prepareManifest(object, statusPaths);
  const manifest = toManifest(prepared, digester);
  if (runsOnce(groupKindOf(object))) {
    const { uid, annotations } = object.metadata;
    const restored = annotations?.[ANNOTATIONS.restored];
    Object.assign(manifest, { run: uid, restored: restored === '' || restored === uid });
  }
  manifest.filled = findFilled({ object, managers: keptManagers(object), manifest: prepared, schema });
  return manifest;
}
