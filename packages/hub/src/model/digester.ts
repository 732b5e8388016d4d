import { createHmac, createSecretKey, type KeyObject } from 'node:crypto';
import { ANNOTATIONS } from '@skein/common';
import { canonicalJson, type KubeObject } from '@skein/kube';

/** Keyed digests. They cover Secret values, so without the key they must not be guessable. */
export class Digester {
  readonly #key: KeyObject;
  readonly #verified = new WeakMap<KubeObject, boolean>();

  constructor(key: Buffer) {
    this.#key = createSecretKey(key);
  }

  digest(text: string): string {
    return createHmac('sha256', this.#key).update(text).digest().toString('hex', 0, 16);
  }

  /** Proof that the hub wrote this record. Records live in tenants' namespaces, where a tenant may edit or forge one. */
  seal(record: KubeObject): string {
    const { namespace, name, annotations } = record.metadata;
    return this.digest(
      canonicalJson([record.kind, namespace, name, annotations?.[ANNOTATIONS.placement], record['spec']]),
    );
  }

  isSealed(record: KubeObject): boolean {
    let sealed = this.#verified.get(record);
    if (sealed === undefined) {
      sealed = record.metadata.annotations?.[ANNOTATIONS.seal] === this.seal(record);
      this.#verified.set(record, sealed);
    }
    return sealed;
  }
}
