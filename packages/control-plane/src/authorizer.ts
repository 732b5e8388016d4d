// No pod runs on a dedicated hub, so nearly every service account there is meant for members, along with the roles
// that are bound to it. But RBAC would honour those roles on the hub too, for anyone who can act as the account. So
// the API server asks this webhook first, whichever way the caller came to be that account.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { ANNOTATIONS, hasTenantRule, readHubInfo, type Address, type Service } from '@skein/common';
import { getAt, messageOf, NAMESPACES, sleep, type KubeClient, type KubeObject, type Log } from '@skein/kube';

/** The API server beside it goes on serving for some seconds after the same signal. */
const DRAIN_MS = 10_000;

/** The names of a namespace's service accounts that may use the hub. `*` stands for all. */
export function hubAccountsOf(namespace: KubeObject | undefined): string[] {
  return (namespace?.metadata.annotations?.[ANNOTATIONS.hubAccounts] ?? '').split(/[\s,]+/).filter(Boolean);
}

/** Why this service account has no rights on the hub, or `undefined` to leave that to RBAC. */
async function denialOf(client: KubeClient, user: string): Promise<string | undefined> {
  // A hub that has not started yet is a new one, and has the rule.
  const info = await readHubInfo(client);
  if (info && !hasTenantRule(info, 'service-accounts')) return undefined;
  const [, namespace, name] = /^system:serviceaccount:([-a-z0-9]+):([-.a-z0-9]+)$/.exec(user) ?? [];
  if (!namespace || !name) return 'that is not the name of a service account';
  const accounts = hubAccountsOf(await client.get(NAMESPACES, { name: namespace }));
  if (accounts.includes(name) || accounts.includes('*')) return undefined;
  return (
    `this account is for members, and has no rights on the hub. If it is meant for the hub, an administrator can add ` +
    `${name} to the annotation ${ANNOTATIONS.hubAccounts} of the namespace ${namespace}`
  );
}

/** Answers the API server's SubjectAccessReviews about service accounts. It only ever denies, or has no opinion. */
export class Authorizer implements Service {
  readonly #client: KubeClient;
  readonly #listen: Address;
  readonly #log: Log;
  #listening = false;

  constructor(client: KubeClient, listen: Address, log: Log) {
    this.#client = client;
    this.#listen = listen;
    this.#log = log;
  }

  notReady(): string | undefined {
    return this.#listening ? undefined : 'starting';
  }

  async run(signal: AbortSignal): Promise<void> {
    const stopped = once(signal, 'abort');
    const server = createServer((request, response) => {
      this.#review(request).then(
        (review) => response.setHeader('Content-Type', 'application/json').end(JSON.stringify(review)),
        (error: unknown) => {
          // The API server tries again, and then refuses the request.
          this.#log.warn('cannot review a request', { cause: messageOf(error) });
          response.writeHead(500).end();
        },
      );
    });
    await once(server.listen(this.#listen), 'listening');
    this.#listening = true;
    await stopped;
    await sleep(DRAIN_MS);
  }

  async #review(request: IncomingMessage): Promise<object> {
    const reason = await denialOf(this.#client, String(getAt(await json(request), '/spec/user')));
    const status = { allowed: false, denied: reason !== undefined, reason };
    return { apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview', status };
  }
}
