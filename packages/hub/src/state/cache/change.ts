import type { Cache, KubeObject } from '@skein/kube';
import { placementOfRecord } from '../../model/records.ts';

/** Something that can be listened to. `listen` returns the function that stops listening. */
export interface Events<Event> {
  listen(listener: (event: Event) => void): () => void;
}

/** `current` is undefined after a deletion, and `previous` for a new object. `object` is whichever there is. */
export interface ObjectChange<T extends KubeObject = KubeObject> {
  object: T;
  current: T | undefined;
  previous: T | undefined;
}

export function changesOf<T extends KubeObject>(cache: Cache<T>): Events<ObjectChange<T>> {
  return {
    listen: (listener) =>
      cache.onChange((current, previous) => listener({ object: (current ?? previous) as T, current, previous })),
  };
}

/** The keys of the placements that a snapshot, binding or Work belongs or belonged to. */
export function placementsOfChange({ current, previous }: ObjectChange): string[] {
  return [current, previous].flatMap((record) => (record && placementOfRecord(record)) ?? []);
}

/** One event when the cache has its first list, and one for each change after that. */
export function changesOnceSynced(cache: Cache): Events<void> {
  return {
    listen(listener) {
      void cache.whenSynced().then(listener);
      return cache.onChange(() => (cache.synced ? listener() : undefined));
    },
  };
}
