import { objectKey } from '@skein/common';
import { groupKindOf, isApiError, type KubeClient, type KubeObject, type ServedResource } from '@skein/kube';

/** The hub's objects, each list read once. */
export class HubContent {
  /** Each `group/Kind` that the user may not list. */
  readonly unreadable = new Set<string>();
  readonly #client: KubeClient;
  readonly #lists = new Map<string, Promise<KubeObject[]>>();

  constructor(client: KubeClient) {
    this.#client = client;
  }

  /** Lists a type, with the objects of `files` in place of the stored ones. */
  async list(type: ServedResource, namespace: string | undefined, files: readonly KubeObject[]): Promise<KubeObject[]> {
    const key = `${namespace ?? ''} ${type.apiVersion} ${type.plural}`;
    const stored = this.#lists.get(key) ?? this.#read(type, namespace);
    this.#lists.set(key, stored);
    const laid = files.filter(
      (object) => groupKindOf(object) === groupKindOf(type) && (!namespace || object.metadata.namespace === namespace),
    );
    return [...new Map([...(await stored), ...laid].map((object) => [objectKey(object), object])).values()];
  }

  async #read(type: ServedResource, namespace: string | undefined): Promise<KubeObject[]> {
    try {
      return await this.#client.list(type, { namespace });
    } catch (error) {
      if (isApiError(error, 403)) this.unreadable.add(groupKindOf(type));
      // A type whose CRD is still in a file has no objects yet.
      else if (!isApiError(error, 404)) throw error;
      return [];
    }
  }
}
