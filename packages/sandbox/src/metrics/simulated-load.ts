// Stands in for metrics-server and for an adapter of external metrics, so that real autoscalers have a load to follow.
import { once } from 'node:events';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { createAuthority } from '@skein/common/pki';
import { Cache, findCondition, PODS, timestamp, type Condition, type KubeObject } from '@skein/kube';
import type { Pod } from '../node/pod.ts';
import type { ControlPlane } from '../plane/control-plane.ts';
import { LOOPBACK } from '../process/ports.ts';
import { waitFor } from '../process/wait.ts';

const VERSION = 'v1beta1';
const [RESOURCE_GROUP, EXTERNAL_GROUP] = ['metrics.k8s.io', 'external.metrics.k8s.io'];
const PATH = /^\/apis\/((?:external\.)?metrics\.k8s\.io)\/v1beta1(?:\/namespaces\/([^/]+)\/([^/]+))?$/;
const SERVICES = { apiVersion: 'v1', kind: 'Service', plural: 'services', namespaced: true };
const API_SERVICES = {
  apiVersion: 'apiregistration.k8s.io/v1',
  kind: 'APIService',
  plural: 'apiservices',
  namespaced: false,
};
const SERVICE = { namespace: 'kube-system', name: 'simulated-metrics' };

/** For `controllerManagerArgs`. Kubernetes' autoscalers look at their metrics only every 15 s otherwise. */
export const QUICK_AUTOSCALERS = ['--horizontal-pod-autoscaler-sync-period=500ms'];

interface Served {
  plane: ControlPlane;
  pods: Cache<Pod>;
  server: Server;
}

/** The load on each namespace of some clusters, which each serves through its API server's metrics APIs. */
export class SimulatedLoad {
  readonly #served: Served[] = [];
  /** By namespace: millicores in all, or by cluster. */
  readonly #cpu = new Map<string, number | Record<string, number>>();
  readonly #external = new Map<string, number>();

  /** Resolves when each API server serves the metrics. */
  static async start(planes: readonly ControlPlane[]): Promise<SimulatedLoad> {
    const load = new SimulatedLoad();
    await Promise.all(planes.map((plane) => load.#serve(plane)));
    return load;
  }

  /**
   * Sets the CPU that a namespace's ready pods use, in millicores. A number is spread evenly over the pods of all clusters,
   * as a global load balancer would. Numbers by cluster stay on those clusters.
   */
  setCpu(namespace: string, millicores: number | Record<string, number>): void {
    this.#cpu.set(namespace, millicores);
  }

  /** Sets an external metric, which every cluster reads alike. */
  setExternal(name: string, value: number): void {
    this.#external.set(name, value);
  }

  /** Call it before the planes stop. An APIService that nothing serves would break their discovery. */
  async stop(): Promise<void> {
    for (const { plane, pods, server } of this.#served.splice(0)) {
      pods.stop();
      for (const group of [RESOURCE_GROUP, EXTERNAL_GROUP])
        await plane.client.delete(API_SERVICES, { name: `${VERSION}.${group}` });
      server.close().closeAllConnections();
    }
  }

  async #serve(plane: ControlPlane): Promise<void> {
    const { client } = plane;
    const { certificatePem: cert, keyPem: key } = await createAuthority(SERVICE.name, 365 * 86_400_000);
    const server = createServer({ cert, key }, ({ url = '' }, response) => {
      const [, group, namespace, name] = PATH.exec(url.split('?')[0] ?? '') ?? [];
      const body = group && this.#answer(plane.name, group, namespace, name);
      response.writeHead(body ? 200 : 404, { 'Content-Type': 'application/json' }).end(JSON.stringify(body || {}));
    });
    await once(server.listen(0, LOOPBACK).unref(), 'listening');
    this.#served.push({ plane, server, pods: new Cache<Pod>(client, PODS) });

    // The sandbox's egress takes this name for loopback, without a lookup.
    const external = { type: 'ExternalName', externalName: 'localhost' };
    await client.create(SERVICES, { apiVersion: 'v1', kind: 'Service', metadata: SERVICE, spec: external });
    const service = { ...SERVICE, port: (server.address() as AddressInfo).port };
    for (const group of [RESOURCE_GROUP, EXTERNAL_GROUP]) {
      const metadata = { name: `${VERSION}.${group}` };
      const priority = { groupPriorityMinimum: 100, versionPriority: 100 };
      const spec = { group, version: VERSION, service, insecureSkipTLSVerify: true, ...priority };
      await client.create(API_SERVICES, {
        apiVersion: API_SERVICES.apiVersion,
        kind: API_SERVICES.kind,
        metadata,
        spec,
      });
      await waitFor(`${group} on ${plane.name}`, async () => {
        const live = await client.get<KubeObject & { status?: { conditions?: Condition[] } }>(API_SERVICES, metadata);
        return findCondition(live?.status?.conditions, 'Available')?.status === 'True';
      });
    }
  }

  #answer(cluster: string, group: string, namespace: string | undefined, name = ''): object {
    const apiVersion = `${group}/${VERSION}`;
    const isExternal = group === EXTERNAL_GROUP;
    if (namespace === undefined) {
      const [name, kind] = isExternal ? ['externalmetrics', 'ExternalMetricValueList'] : ['pods', 'PodMetrics'];
      const resources = [{ name, singularName: '', kind, namespaced: true, verbs: ['get'] }];
      return { apiVersion: 'v1', kind: 'APIResourceList', groupVersion: apiVersion, resources };
    }
    if (!isExternal) return { apiVersion, kind: 'PodMetricsList', items: this.#podMetrics(cluster, namespace) };
    const value = this.#external.get(name);
    const items = value === undefined ? [] : [{ metricName: name, timestamp: timestamp(), value: String(value) }];
    return { apiVersion, kind: 'ExternalMetricValueList', items };
  }

  #podMetrics(cluster: string, namespace: string): object[] {
    const serves = ({ metadata, status }: Pod): boolean =>
      metadata.namespace === namespace &&
      !metadata.deletionTimestamp &&
      findCondition(status.conditions, 'Ready')?.status === 'True';
    const ready = new Map(this.#served.map(({ plane, pods }) => [plane.name, pods.all().filter(serves)]));
    const own = ready.get(cluster) ?? [];
    const load = this.#cpu.get(namespace) ?? 0;
    const each =
      typeof load === 'number' ? load / [...ready.values()].flat().length : (load[cluster] ?? 0) / own.length;
    return own.map(({ metadata: { name, labels }, spec: { containers } }) => ({
      metadata: { namespace, name, labels },
      timestamp: timestamp(),
      window: '0s',
      containers: containers.map((container) => ({
        name: container.name,
        usage: { cpu: `${Math.floor(each / containers.length)}m`, memory: '1Mi' },
      })),
    }));
  }
}
