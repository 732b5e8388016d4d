import { ANNOTATIONS, objectKey } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import type { Manifest } from './manifest.ts';

const REMEMBERED = 20_000;

/** What a hub object says about its removal. A member may not have been sent that version of it. */
export interface Wish {
  key: string;
  sourceDigest: string;
  whenRemoved: string;
}

export function wishOf(object: KubeObject, manifest: Manifest | undefined): Wish {
  const annotated = object.metadata.annotations?.[ANNOTATIONS.whenRemoved];
  const whenRemoved = annotated === 'Keep' || annotated === 'Delete' ? annotated : '';
  return { key: objectKey(object), sourceDigest: manifest?.digest ?? '', whenRemoved };
}

/** The wishes of the objects that were deleted last. */
export class LastWishes {
  readonly #byKey = new Map<string, Wish>();

  add(wish: Wish): void {
    this.#byKey.delete(wish.key);
    this.#byKey.set(wish.key, wish);
    if (this.#byKey.size > REMEMBERED) this.#byKey.delete(this.#byKey.keys().next().value ?? '');
  }

  get(key: string): Wish | undefined {
    return this.#byKey.get(key);
  }
}
