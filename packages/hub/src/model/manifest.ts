import { objectKey } from '@skein/common';
import { canonicalJson, nestsDeeperThan, type KubeObject } from '@skein/kube';
import type { Digester } from './digester.ts';

/** An object's content. Kept as text, which is compact and is what travels. */
export interface Manifest {
  key: string;
  apiVersion: string;
  digest: string;
  json: string;
  /** Its replica count is a placeholder, and each cluster gets a share. */
  divided: boolean;
  /** For the hub's own Job or Pod: its UID. No part of the content, since a restore changes it. */
  run?: string | undefined;
  /** With `run`: it was restored from a backup, and so stands for the run that members have. */
  restored?: boolean;
  /** A `Filled` as text, where that is known. No part of the content either. */
  filled?: string | undefined;
}

/** Whether a hub object is as it was: the same content from the same authors and, if it runs once, the same run. */
export function isSameSource(a: Manifest, b: Manifest | undefined): boolean {
  return a.digest === b?.digest && a.run === b.run && a.filled === b.filled;
}

export function toManifest(object: KubeObject, digester: Digester, divided: boolean = false): Manifest {
  const json = canonicalJson(object);
  return { key: objectKey(object), apiVersion: object.apiVersion, digest: digester.digest(json), json, divided };
}

/** The API server accepts 10,000 levels, which no recursive code survives. */
export const MAX_NESTING = 500;

export function isTooDeep(object: KubeObject): boolean {
  return nestsDeeperThan(object, MAX_NESTING);
}
