import { join } from 'node:path';
import { expect } from '@jest/globals';
import { KubeClient, loadEndpoint } from '@skein/kube';
import { writeKubeconfig } from '@skein/sandbox';
import { apply, eventually, scratchDirectory, skein, type Fleet } from '../support/index.ts';
import { binding, role } from '../tenants/teams.ts';

export interface User {
  /** For the hub's API server. */
  direct: string;
  /** For the proxy. */
  kubeconfig: string;
  client: KubeClient;
}

/** Whoever this kubeconfig signs in as, through the proxy, as the manual says to get there. */
export async function throughProxy(direct: string): Promise<User> {
  const kubeconfig = join(scratchDirectory('proxy'), 'kubeconfig');
  await skein(direct, ['kubeconfig', '--proxy', '--output-file', kubeconfig]);
  return { direct, kubeconfig, client: await KubeClient.connect({ kubeconfig, fieldManager: 'test' }) };
}

/** Someone with a certificate and these rights in one namespace of the hub, and none on any member. */
export async function newUser(fleet: Fleet, name: string, namespace: string, rules: object[]): Promise<User> {
  const { hub } = fleet;
  await apply(hub, role(namespace, name, rules), binding(namespace, name, `Role/${name}`, { kind: 'User', name }));
  const direct = await hub.kubeconfigFor(name, { namespace });
  const { cert, key } = (await (await loadEndpoint({ kubeconfig: direct })).credentials()).tls;
  const access = await fleet.throughProxy({
    ...hub.access,
    namespace,
    user: { certificatePem: String(cert), keyPem: String(key as Buffer) },
  });
  const kubeconfig = writeKubeconfig(`${direct}-proxy`, [access]);
  const client = await KubeClient.connect({ kubeconfig, fieldManager: name });
  await eventually(async () => {
    const review = await client.request('POST', '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews', {
      body: { spec: { namespace } },
    });
    expect(review).toMatchObject({ status: { resourceRules: expect.arrayContaining(rules) } });
  });
  return { direct, kubeconfig, client };
}

export function mayUse(resources: string, verbs: string, group = ''): object {
  return { apiGroups: [group], resources: resources.split(' '), verbs: verbs.split(' ') };
}
