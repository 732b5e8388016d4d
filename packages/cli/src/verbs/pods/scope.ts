// Which of the members' pods and Events a command line is about.
import { json } from 'node:stream/consumers';
import {
  ANNOTATIONS,
  LABELS,
  PLACED_OBJECT_ANNOTATION,
  MEMBER_CLUSTERS,
  parseObjectKey,
  parsePlacementKey,
  type MemberCluster,
} from '@skein/common';
import { groupKindOf, resourcePath, type KubeClient, type KubeObject, type ResourceRef } from '@skein/kube';
import type { Command } from 'commander';
import { checkLeaf, clusterPath, type ClusterPath } from '../../fleet/leaf-name.ts';
import { findProxy, NO_PROXY } from '../../fleet/proxy.ts';
import { resolveTarget, type Target } from '../../fleet/target.ts';
import { connect } from '../../shell/connection.ts';
import { invalid } from '../../shell/exit.ts';
import { warn } from '../../shell/output.ts';

export interface ScopeFlags {
  clusterName?: string;
  selector?: string;
  allNamespaces?: boolean;
}

interface Subject {
  apiVersion?: string;
  kind?: string;
  name?: string;
}

function clusterOf(target: Target | undefined, flags: ScopeFlags): ClusterPath | undefined {
  const name = target?.type === 'cluster' ? target.name : flags.clusterName;
  return name ? clusterPath(name) : undefined;
}

export class Scope {
  readonly proxy: KubeClient;
  /** Empty for all. */
  readonly namespace: string;
  readonly #target: Target | undefined;
  readonly #cluster: ClusterPath | undefined;
  readonly #labelSelector: string;
  readonly #warned = new Set<string>();

  constructor(proxy: KubeClient, namespace: string, target: Target | undefined, flags: ScopeFlags) {
    this.#cluster = clusterOf(target, flags);
    const cluster = this.#cluster?.member;
    this.proxy = proxy;
    this.namespace = namespace;
    this.#target = target;
    this.#labelSelector = [flags.selector, cluster && `${LABELS.cluster}=${cluster}`].filter(Boolean).join();
  }

  /** False once a cluster has been missing from a list. */
  get whole(): boolean {
    return this.#warned.size === 0;
  }

  /** Warns once of each cluster that is missing. */
  async list<T extends KubeObject>(resource: ResourceRef): Promise<T[]> {
    const target = this.#target;
    const named = resource.kind === 'Pod' && target?.type === 'object' && target.resource.kind === 'Pod';
    const cluster = named && target.at.name.includes('.') ? target.at.name : undefined;
    const response = await this.proxy.open('GET', resourcePath(resource, { namespace: this.namespace }), {
      query: { labelSelector: this.#labelSelector, fieldSelector: cluster && `metadata.name=${cluster}` },
    });
    for (const header of response.headersDistinct['warning'] ?? []) {
      const message = header.replace(/^299 - "(.*)"$/, '$1').replaceAll(/\\(.)/g, '$1');
      if (!this.#isOfOtherLeaf(message)) this.warnOnce(message);
    }
    return ((await json(response)) as { items: T[] }).items.filter((object) => this.#has(object));
  }

  warnOnce(message: string): void {
    if (!this.#warned.has(message)) warn(message);
    this.#warned.add(message);
  }

  /** A region answers for all of its clusters, also when only one is asked for. */
  #isOfOtherLeaf(warning: string): boolean {
    const { member, leaf } = this.#cluster ?? {};
    const named = warning.matchAll(/cluster ([-a-z0-9]+)\/([-a-z0-9]+)/g).toArray();
    return (
      leaf !== undefined && named.length > 0 && !named.some(([, region, name]) => region === member && name === leaf)
    );
  }

  /** Whether it is the target, is about it, or descends from it. */
  #has(object: KubeObject): boolean {
    const target = this.#target;
    const { annotations } = object.metadata;
    const about = (object['involvedObject'] ?? { ...object, name: object.metadata.name }) as Subject;
    const { member, leaf } = this.#cluster ?? {};
    if (leaf && !object.metadata.name.endsWith(`.${leaf}.${member}`)) return false;
    if (!target || target.type === 'cluster') return true;
    if (target.type === 'placement') {
      const own = about.kind?.endsWith('Placement') && about.name === parsePlacementKey(target.key).name;
      return own === true || annotations?.[ANNOTATIONS.placement] === target.key;
    }
    const groupKind = groupKindOf({ apiVersion: about.apiVersion ?? '', kind: about.kind ?? '' });
    const isTarget = groupKind === groupKindOf(target.resource) && about.name === parseObjectKey(target.key).name;
    return isTarget || annotations?.[PLACED_OBJECT_ANNOTATION] === target.key;
  }
}

export async function withScope(
  command: Command,
  words: string[],
  flags: ScopeFlags,
  use: (scope: Scope) => Promise<void>,
): Promise<void> {
  const hub = await connect(command);
  // As in kubectl, a bare name is a pod's.
  const named = words.length === 1 && !words[0]?.includes('/') ? ['pod', ...words] : words;
  const target = named.length > 0 ? await resolveTarget(hub, named) : undefined;
  const proxy = await findProxy(hub.client);
  if (!proxy) throw invalid(NO_PROXY);
  const clusterScoped =
    target?.type === 'object'
      ? !target.resource.namespaced
      : target?.type === 'placement' && target.key.startsWith('/');
  const everywhere =
    flags.allNamespaces || (clusterScoped && !command.optsWithGlobals<{ namespace?: string }>().namespace);
  const path = clusterOf(target, flags);
  if (path) {
    // A user who may not read MemberClusters learns nothing of them.
    const cluster = await hub.client.get<MemberCluster>(MEMBER_CLUSTERS, { name: path.member }).catch(() => null);
    if (cluster === undefined) throw invalid(`the hub has no cluster ${path.member}`);
    checkLeaf(path, cluster ?? undefined);
  }
  try {
    await use(new Scope(proxy, everywhere ? '' : hub.namespace, target, flags));
  } finally {
    proxy.close();
  }
}
