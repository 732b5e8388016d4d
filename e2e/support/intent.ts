import { HUB_NAMESPACE, LABELS, objectKey } from '@skein/common';
import { SECRETS } from '@skein/kube';
import type { AnyObject, Cluster, Reference } from './objects.ts';

/** The entries of one of the hub's tables of intent, such as `references shop/app`, if it is stored. */
export async function storedIntent({ client }: Cluster, table: string): Promise<Record<string, string> | undefined> {
  const secrets = await client.list<AnyObject>(SECRETS, {
    namespace: HUB_NAMESPACE,
    labelSelector: `${LABELS.stores}=intent`,
  });
  const pages = secrets
    .filter(({ metadata }) => metadata.annotations?.['skein.dev/table'] === table)
    .map(({ data }) => JSON.parse(atob(data['entries.json'])).entries);
  return pages.length > 0 ? Object.assign({}, ...pages) : undefined;
}

/**
 * The `when-removed` annotation that would outlast this leader, or the empty string. A controller of its own stores it,
 * in no order with what members are sent.
 */
export async function storedWhenRemoved(hub: Cluster, object: Reference): Promise<string> {
  const entries = await storedIntent(hub, `when-removed ${object.metadata.namespace ?? ''}`);
  return entries?.[objectKey(object)]?.split('/')[0] ?? '';
}
