import { HUB_LEASE, HUB_NAMESPACE } from '@skein/common';
import { ignoreCodes, LEASES, messageOf, type KubeClient, type Log, type ResourceRef } from '@skein/kube';

const RBAC = 'rbac.authorization.k8s.io';
const ROLES: ResourceRef = { apiVersion: `${RBAC}/v1`, kind: 'Role', plural: 'roles', namespaced: true };
const ROLE_BINDINGS: ResourceRef = { ...ROLES, kind: 'RoleBinding', plural: 'rolebindings' };

const OWN = { namespace: HUB_NAMESPACE, name: 'skein-hub-lease' };
/** The chart's binding gives the same right. Helm refuses to take over an object, so the two have different names. */
const CHARTS = { namespace: HUB_NAMESPACE, name: 'skein-hub-info' };

/**
 * Lets everyone who can sign in get the hub's Lease, on a hub that runs without the chart. The plugin needs the Lease to
 * tell whether a status is current. An existing binding is left as it is, so that an administrator can narrow it.
 */
export async function ensureLeaseReaders(client: KubeClient, log: Log): Promise<void> {
  const create = (resource: ResourceRef, content: object): Promise<unknown> =>
    client
      .create(resource, { apiVersion: resource.apiVersion, kind: resource.kind, metadata: OWN, ...content })
      .catch(ignoreCodes(409));
  try {
    if ((await client.get(ROLE_BINDINGS, CHARTS)) ?? (await client.get(ROLE_BINDINGS, OWN))) return;
    await create(ROLES, {
      rules: [
        { apiGroups: ['coordination.k8s.io'], resources: [LEASES.plural], resourceNames: [HUB_LEASE], verbs: ['get'] },
      ],
    });
    await create(ROLE_BINDINGS, {
      roleRef: { apiGroup: RBAC, kind: ROLES.kind, name: OWN.name },
      subjects: [{ apiGroup: RBAC, kind: 'Group', name: 'system:authenticated' }],
    });
  } catch (error) {
    log.warn('cannot let users read the lease, so the plugin may not know whether their status is current', {
      error: messageOf(error),
    });
  }
}
