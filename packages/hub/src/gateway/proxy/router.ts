// Which requests the proxy answers itself. All others go to the hub's API server as the caller.
import { MEMBER_RESOURCES } from '@skein/common';
import { PODS, resourcePath, type KubeClient, type Log, type ResourceRef } from '@skein/kube';
import { isSet, type Exchange } from './exchange.ts';
import { Lists, type Collection } from './lists.ts';
import { MemberSource, splitName, type MemberSources } from './member-source.ts';
import { relay, sendOn } from './pass-through.ts';
import { getOne, Pods } from './pods.ts';
import { ReplicaSetSource, type ReplicaSetSources } from './replica-set-source.ts';

const REPLICA_SETS: ResourceRef = {
  apiVersion: 'apps/v1',
  kind: 'ReplicaSet',
  plural: 'replicasets',
  namespaced: true,
};
const NAME = '[a-z0-9][-.a-z0-9]*';
const PATH = new RegExp(`^(/api/v1|/apis/${NAME}/v1)(?:/namespaces/(${NAME}))?/([a-z]+)(?:/(${NAME})(?:/([a-z]+))?)?$`);

export interface RouterSources extends MemberSources, ReplicaSetSources {
  client: KubeClient;
  log: Log;
}

export interface Route {
  /** For metrics: the resource that the proxy answers for, or `hub`. */
  name: string;
  serve(): Promise<void>;
}

export class Router {
  readonly #sources: RouterSources;
  readonly #lists: Lists;
  readonly #pods: Pods;
  /** By the path of the list over all namespaces. */
  readonly #collections = new Map<string, Collection>();

  constructor(sources: RouterSources) {
    this.#sources = sources;
    this.#lists = new Lists(sources.client);
    this.#pods = new Pods(sources, this.#lists, sources.log);
    for (const [name, type] of MEMBER_RESOURCES)
      this.#collections.set(resourcePath(type), { type, source: new MemberSource(sources, name) });
    this.#collections.set(resourcePath(REPLICA_SETS), { type: REPLICA_SETS, source: new ReplicaSetSource(sources) });
  }

  async route(exchange: Exchange, path: string): Promise<Route> {
    const { client, stores } = this.#sources;
    const toHub = { name: 'hub', serve: async () => relay(exchange, await sendOn(exchange)) };
    const [, prefix, namespace = '', plural, name, subresource] = PATH.exec(path) ?? [];
    const collection = this.#collections.get(`${prefix}/${plural}`);
    if (!collection) return toHub;
    const { type } = collection;
    const reads = exchange.request.method === 'GET' && !exchange.socket;

    if (!name) {
      const verb = isSet(exchange.query, 'watch') ? 'watch' : 'list';
      return reads ? { name: type.plural, serve: () => this.#lists[verb](exchange, collection, namespace) } : toHub;
    }
    if (!namespace) return toHub;
    if (type === PODS) {
      const target = splitName(name);
      // A Pod that was applied to the hub keeps its name, even one that ends in a cluster's.
      if (!target || !stores.clusters.get({ name: target.cluster }) || (await client.get(PODS, { namespace, name })))
        return toHub;
      const known = subresource && /^(log|exec|attach|portforward)$/.test(subresource);
      const serve = (): Promise<void> => this.#pods.serve(exchange, { ...target, namespace, subresource });
      return { name: known ? `pods/${subresource}` : 'pods', serve };
    }
    if (!reads || subresource) return toHub;
    return { name: type.plural, serve: () => this.#get(exchange, collection, { namespace, name }) };
  }

  async #get(exchange: Exchange, collection: Collection, at: { namespace: string; name: string }): Promise<void> {
    const own = await sendOn(exchange);
    // The API server says that an object is missing only to someone who may get it.
    if (own.statusCode !== 404) return relay(exchange, own);
    own.resume();
    return getOne(exchange, this.#lists, collection, at);
  }
}
