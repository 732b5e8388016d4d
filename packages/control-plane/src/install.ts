import { readFile } from 'node:fs/promises';
import { HUB_NAMESPACE } from '@skein/common';
import {
  backoffMs,
  ensureNamespace,
  isApiError,
  messageOf,
  parseJson,
  sleep,
  type KubeClient,
  type KubeObject,
  type Log,
} from '@skein/kube';

/** Retries without a deadline, and fails only on an error that waiting cannot fix. */
async function patiently(log: Log, action: () => Promise<unknown>): Promise<void> {
  for (let failures = 1; ; failures++) {
    try {
      await action();
      return;
    } catch (error) {
      if (isApiError(error, 400, 401, 403, 422)) throw error;
      log.info("waiting for the hub's API server", { cause: messageOf(error) });
      await sleep(backoffMs(failures, 250, 3000));
    }
  }
}

export function waitUntilReady(client: KubeClient, log: Log): Promise<void> {
  return patiently(log, async () => {
    // A new API server refuses everyone until it has made its own roles.
    await client.text('GET', '/readyz').catch((cause: unknown) => {
      throw new Error(messageOf(cause), { cause });
    });
  });
}

/** Applies a JSON list of roles and bindings to the hub's API server, which Helm does not reach. */
export async function installRoles(client: KubeClient, path: string, log: Log): Promise<void> {
  const objects = parseJson<KubeObject[]>(await readFile(path, 'utf8'));
  await patiently(log, async () => {
    await ensureNamespace(client, HUB_NAMESPACE);
    for (const object of objects) {
      const { apiVersion, kind, metadata } = object;
      const resource = { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: Boolean(metadata.namespace) };
      await client.apply(resource, object, { force: true });
    }
  });
  log.info('installed the roles', { server: client.server, objects: objects.length });
}
