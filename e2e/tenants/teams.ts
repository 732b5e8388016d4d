import { expect } from '@jest/globals';
import { KubeClient } from '@skein/kube';
import { apply, eventually, newNamespace, patch, type AnyObject, type ControlPlane } from '../support/index.ts';

const RBAC = 'rbac.authorization.k8s.io/v1';

/** Someone who may edit one namespace of the hub, with a credential of their own. */
export interface Team {
  namespace: string;
  kubeconfig: string;
  client: KubeClient;
}

export function namespaceNamed(name: string, labels?: Record<string, string>): AnyObject {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
}

export function role(namespace: string, name: string, rules: object[]): AnyObject {
  return { apiVersion: RBAC, kind: 'Role', metadata: { namespace, name }, rules };
}

/** Without a namespace, a ClusterRoleBinding. `roleRef` is `KIND/NAME`. */
export function binding(namespace: string | undefined, name: string, roleRef: string, subject: object): AnyObject {
  const [kind, roleName] = roleRef.split('/');
  return {
    apiVersion: RBAC,
    kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: { namespace, name },
    roleRef: { kind, name: roleName },
    subjects: [subject],
  };
}

/** Binds `edit` or `admin` in a new namespace, as the manual says to. The hub must have the chart's roles. */
export async function newTeam(hub: ControlPlane, rights: 'edit' | 'admin' = 'edit'): Promise<Team> {
  const namespace = await newNamespace(hub, 'team');
  const user = `member-of-${namespace}`;
  await apply(hub, binding(namespace, 'team', `ClusterRole/${rights}`, { kind: 'User', name: user }));
  const kubeconfig = await hub.kubeconfigFor(user, { namespace });
  const client = await KubeClient.connect({ kubeconfig, fieldManager: user });
  const body = {
    spec: { resourceAttributes: { verb: 'create', group: 'skein.dev', resource: 'placements', namespace } },
  };
  await eventually(async () => {
    const review = await client.request('POST', '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', { body });
    expect(review).toMatchObject({ status: { allowed: true } });
  });
  return { namespace, kubeconfig, client };
}

export function enforce(plane: ControlPlane, namespace: string, level: string | null): Promise<AnyObject> {
  return patch(plane, namespaceNamed(namespace), {
    metadata: { labels: { 'pod-security.kubernetes.io/enforce': level } },
  });
}
