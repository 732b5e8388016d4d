import { GROUP } from '@skein/common';
import { CONFIG_MAPS } from '@skein/kube';
import { apply, eventually, type AnyObject, type ControlPlane } from '../support/index.ts';

/** The kubeconfig of a user with rights in one namespace, which is its context's, and none elsewhere. */
export async function tenantOf(plane: ControlPlane, namespace: string): Promise<string> {
  const type = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { namespace, name: 'tenant' } };
  const user = `tenant-of-${namespace}`;
  const role: AnyObject = {
    ...type,
    kind: 'Role',
    rules: [{ apiGroups: ['', 'apps', 'batch', GROUP], resources: ['*'], verbs: ['*'] }],
  };
  const binding: AnyObject = {
    ...type,
    kind: 'RoleBinding',
    roleRef: { kind: 'Role', name: 'tenant' },
    subjects: [{ kind: 'User', name: user }],
  };
  await apply(plane, role, binding);
  // The API server learns of roles by a watch of its own.
  await eventually(() => plane.client.as(user).list(CONFIG_MAPS, { namespace }));
  return plane.kubeconfigFor(user, { namespace });
}
