import { groupKindOfKey, parseObjectKey } from '@skein/common';
import { groupKindOf, type Cache, type KubeClient, type KubeObject, type Log, type ServedResource } from '@skein/kube';
import { hasDefaults } from '../../decide/defaults/find-filled.ts';
import { keepManagers } from '../../decide/defaults/kept-managers.ts';
import { hubManifest } from '../../decide/select/hub-manifest.ts';
import { NEEDS_FIELD_MANAGERS } from '../../decide/select/prepare.ts';
import { slimManagers } from '../../decide/status/status-owner.ts';
import type { Digester } from '../../model/digester.ts';
import type { Manifest } from '../../model/manifest.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Kinds } from '../interpreters/kinds.ts';
import { TypeWatches } from './type-watches.ts';

export interface HubObjectsOptions {
  client: KubeClient;
  log: Log;
  digester: Digester;
  kinds: Kinds;
}

/** The watched objects on the hub, and the manifest that each makes. */
export class HubObjects {
  readonly watches: TypeWatches;
  readonly #options: HubObjectsOptions;
  /** By `group/Kind`. */
  readonly #manifests = new Map<string, WeakMap<KubeObject, Manifest | undefined>>();

  constructor(options: HubObjectsOptions) {
    const { client, log, kinds } = options;
    const keep = (object: KubeObject): KubeObject => {
      const groupKind = groupKindOf(object);
      if (hasDefaults(groupKind)) keepManagers(object);
      if (NEEDS_FIELD_MANAGERS.has(groupKind)) return object;
      return slimManagers(object, kinds.interpreter.statusPaths(groupKind));
    };
    this.#options = options;
    this.watches = new TypeWatches({ client, log, keep });
    // A manifest depends on its kind's status paths, and on the defaults in its CRD.
    for (const topic of [kinds.changed, this.watches.unwatched])
      topic.listen((groupKind) => this.#manifests.delete(groupKind));
  }

  /** The objects as `plan` reads them. `undefined` until discovery has answered. */
  source(): ObjectSource | undefined {
    const { watches } = this;
    const { discovery } = watches;
    return (
      discovery && {
        discovery,
        state: (type) =>
          watches.get(type)?.cache.synced ? 'Known' : watches.get(type)?.failure ? 'Unknown' : 'Pending',
        list: (type, namespace) => {
          const cache = watches.get(type)?.cache;
          return (namespace ? cache?.indexed(namespace) : cache?.all()) ?? [];
        },
        get: (type, namespace, name) =>
          watches.get(type)?.cache.get({ namespace: type.namespaced ? namespace : undefined, name }),
        find: (key, apiVersion) => this.find(key, apiVersion)?.object,
        knownAbsent: (key) => this.knownAbsent(key),
        manifest: (object) => this.manifest(object),
      }
    );
  }

  /** A watched object, in the given version if that is watched. */
  find(key: string, apiVersion?: string): { object: KubeObject; type: ServedResource; cache: Cache } | undefined {
    const versions = this.watches.ofKind(groupKindOfKey(key));
    const watch = versions.find(({ type }) => type.apiVersion === apiVersion) ?? versions[0];
    const object = watch?.cache.get(parseObjectKey(key));
    return watch && object && { object, type: watch.type, cache: watch.cache };
  }

  /** Whether its type has been listed, and the object is not there. */
  knownAbsent(key: string): boolean {
    return this.watches
      .ofKind(groupKindOfKey(key))
      .some(({ cache }) => cache.synced && !cache.get(parseObjectKey(key)));
  }

  /** `undefined` for an object that can never be sent. */
  manifest(object: KubeObject): Manifest | undefined {
    const { digester, kinds } = this.#options;
    const groupKind = groupKindOf(object);
    const known = this.#manifests.get(groupKind) ?? new WeakMap<KubeObject, Manifest | undefined>();
    if (known.has(object)) return known.get(object);
    const statusPaths = kinds.interpreter.statusPaths(groupKind);
    const manifest = hubManifest(object, { digester, statusPaths, schema: kinds.schemaOf(object) });
    this.#manifests.set(groupKind, known.set(object, manifest));
    return manifest;
  }
}
