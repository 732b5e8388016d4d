// What a chart needs from a real cluster, and simulated pods cannot give it.
import { API_VERSION } from '@skein/common';
import { Cache, type ResourceRef } from '@skein/kube';
import type { AnyObject, Cluster } from '../support/objects.ts';

const SERVICES: ResourceRef = { apiVersion: 'v1', kind: 'Service', plural: 'services', namespaced: true };
const JOBS: ResourceRef = { apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true };

/** No pod answers for an APIService, so none would ever be available. */
export const API_SERVICES_ARE_HEALTHY: AnyObject = {
  apiVersion: API_VERSION,
  kind: 'ResourceInterpreter',
  metadata: { name: 'api-services' },
  spec: {
    target: { apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService' },
    lua: { interpretHealth: 'function InterpretHealth(object) return true end' },
  },
};

/** Gives each LoadBalancer Service an address. Returns the function that stops it. */
export function serveLoadBalancers({ client }: Cluster): () => void {
  const services = new Cache<AnyObject>(client, SERVICES);
  services.onChange((service) => {
    if (service?.spec.type !== 'LoadBalancer' || service.status.loadBalancer.ingress) return;
    const status = { loadBalancer: { ingress: [{ hostname: 'balancer.example.com' }] } };
    // The Service may be gone by now, and otherwise the comparison times out and says so.
    client.patch(SERVICES, service.metadata, 'merge', { status }, { subresource: 'status' }).catch(() => {});
  });
  return () => services.stop();
}

/** Notes the name of each Job that is created on a cluster. */
export function noteJobs({ client }: Cluster): { names: string[]; stop: () => void } {
  const [jobs, names] = [new Cache<AnyObject>(client, JOBS), [] as string[]];
  jobs.onChange(
    (job, previous) => job && job.metadata.uid !== previous?.metadata.uid && void names.push(job.metadata.name),
  );
  return { names, stop: () => jobs.stop() };
}
