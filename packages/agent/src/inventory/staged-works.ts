import type { WorkContent } from '@skein/common';

export interface StagedManifest {
  key: string;
  digest: string;
  sourceDigest: string;
  /** The manifest. Empty when the hub expects the agent to have it already. */
  json: string;
  /** The fields that the hub filled in. Empty when they are unchanged or unknown. */
  filledJson?: string;
  run?: string;
}

/** By work digest. */
export type Staged = ReadonlyMap<string, StagedManifest[]>;

/** The manifests in which a work differs from the one with the digest `base`. */
interface WorkDelta {
  base: string;
  changed: StagedManifest[];
}

/** By work digest, as the hub sent them. */
export type Received = ReadonlyMap<string, StagedManifest[] | WorkDelta>;

/** Content that waits for the Assignment that follows it. */
export class StagedWorks {
  readonly #byPlacement = new Map<string, Map<string, StagedManifest[] | WorkDelta>>();
  readonly #decoder = new TextDecoder();

  add({ placement, digest, manifests, baseDigest: base }: WorkContent): void {
    const works = this.#byPlacement.get(placement) ?? new Map<string, StagedManifest[] | WorkDelta>();
    // Copy each manifest into a string, so that the message's buffer can be freed.
    const decoded = manifests.map(({ key, digest, sourceDigest, json, filledJson, run }) => {
      return { key, digest, sourceDigest, json: this.#decoder.decode(json), filledJson, run };
    });
    this.#byPlacement.set(placement, works.set(digest, base ? { base, changed: decoded } : decoded));
  }

  take(placement: string): Received {
    const works = this.#byPlacement.get(placement);
    this.#byPlacement.delete(placement);
    return works ?? new Map();
  }
}
