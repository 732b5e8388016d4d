import type { Discovery, KubeObject, ServedResource } from '@skein/kube';
import type { Manifest } from './manifest.ts';

/** The hub's objects, as selection reads them. */
export interface ObjectSource {
  discovery: Discovery;
  /** `Pending` until its first list arrives. `Unknown` when that fails: its objects are then neither there nor absent. */
  state(type: ServedResource): 'Known' | 'Pending' | 'Unknown';
  /** Without a namespace: all of them. */
  list(type: ServedResource, namespace: string | undefined): KubeObject[];
  get(type: ServedResource, namespace: string | undefined, name: string): KubeObject | undefined;
  /** By key, in the given version if that is watched. */
  find(key: string, apiVersion?: string): KubeObject | undefined;
  /** Whether a complete list, or a deletion, showed that the object with this key is not there. */
  knownAbsent(key: string): boolean;
  /** `undefined` for an object that is never placed. */
  manifest(object: KubeObject): Manifest | undefined;
}
