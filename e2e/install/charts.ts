import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { PODS, type KubeClient } from '@skein/kube';
import { parse } from 'yaml';
import { apply, crd, helm, kubectl, resourceOf, ROOT, type ControlPlane } from '../support/index.ts';

export type Chart = 'skein-hub' | 'skein-agent';

const NAMESPACE_OF = { 'skein-hub': 'skein-system', 'skein-agent': 'skein-agent' } as const;
export const OPTIONAL_PARTS = { networkPolicy: { enabled: true }, serviceMonitor: { enabled: true } };

/** A namespace that enforces the restricted pod standard, in a cluster that serves ServiceMonitors. */
export async function prepareNamespace(plane: ControlPlane, name: string): Promise<void> {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await apply(plane, { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
  await apply(plane, crd('monitoring.coreos.com', 'ServiceMonitor'));
  await resourceOf(plane, { apiVersion: 'monitoring.coreos.com/v1', kind: 'ServiceMonitor', metadata: { name } });
}

/** Installs or upgrades a release named after its chart. Returns what Helm prints. */
export function install(plane: ControlPlane, chart: Chart, values: object, namespace: string = NAMESPACE_OF[chart]) {
  return helm(plane, `upgrade --install ${chart} deploy/charts/${chart} -n ${namespace} --reset-values -f -`, {
    input: JSON.stringify(values),
  });
}

/** The API server admits a pod of each workload, and each has probes and requests. */
export async function expectRestrictedPods(plane: ControlPlane, namespace: string, names: string[]): Promise<void> {
  const { items } = JSON.parse(await kubectl(plane, `-n ${namespace} get deployments,statefulsets -o json`));
  expect(items.map(({ metadata }: any) => metadata.name).toSorted()).toEqual(names.toSorted());
  for (const { metadata, spec } of items) {
    const claims = (spec.volumeClaimTemplates ?? []).map(({ metadata: { name } }: any) => ({
      name,
      persistentVolumeClaim: { claimName: name },
    }));
    const podSpec = { ...spec.template.spec, volumes: [...(spec.template.spec.volumes ?? []), ...claims] };
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name: metadata.name }, spec: podSpec };
    await plane.client.create(PODS, pod, { dryRun: true });
    const asRoot = { ...pod, spec: { ...podSpec, securityContext: {} } };
    await expect(plane.client.create(PODS, asRoot, { dryRun: true })).rejects.toThrow('violates PodSecurity');
    expect(podSpec.containers[0]).toMatchObject({
      livenessProbe: {},
      readinessProbe: {},
      resources: { requests: { cpu: expect.any(String), memory: expect.any(String) } },
    });
  }
}

/** `request` is `VERB GROUP/RESOURCE [NAMESPACE]`. */
export async function may(client: KubeClient, user: string, request: string): Promise<boolean> {
  const [verb, type = '', namespace] = request.split(' ');
  const [group, resource, subresource] = type.split('/');
  const spec = {
    user,
    groups: ['system:authenticated'],
    resourceAttributes: { verb, group, resource, subresource, namespace },
  };
  const review = await client.request<any>('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', {
    body: { spec },
  });
  return review.status.allowed;
}

export async function expectRights(client: KubeClient, user: string, rights: Record<string, boolean>): Promise<void> {
  const answers = await Promise.all(
    Object.keys(rights).map(async (request) => [request, await may(client, user, request)]),
  );
  expect(Object.fromEntries(answers)).toEqual(rights);
}

/** Every metric that the example alerts of a group read is one that the program exports. */
export function expectAlertMetrics(group: string, exported: string): void {
  const { groups } = parse(readFileSync(join(ROOT, 'examples/alerts.yaml'), 'utf8'));
  const expressions = groups
    .find(({ name }: any) => name === group)
    .rules.map(({ expr }: any) => expr)
    .join(' ');
  const names: string[] = expressions.match(/\b(skein|workqueue|controller_runtime|leader_election)_\w+/g);
  expect(names.filter((name) => !exported.includes(`# TYPE ${name.replace(/_bucket$/, '')} `))).toEqual([]);
}
