import { ANNOTATIONS, serviceAccountUser } from '@skein/common';
import { hubAccountsOf } from '@skein/control-plane';
import { ignoreCodes, isApiError, NAMESPACES, resourcePath, type KubeClient, type ObjectName } from '@skein/kube';
import { invalid } from '../../shell/exit.ts';
import { note } from '../../shell/output.ts';
import { shellWord } from '../../shell/terminal.ts';

const SERVICE_ACCOUNTS = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts', namespaced: true };
/** The API server's own lower limit. */
const MIN_TTL_MS = 600_000;

export interface Token {
  token: string;
  expirationTimestamp: string;
}

export function parseServiceAccount(text: string): Required<ObjectName> {
  const [, namespace, name] = /^([a-z0-9-]+)\/([a-z0-9][a-z0-9.-]*)$/.exec(text) ?? [];
  if (!namespace || !name) throw invalid(`--service-account ${JSON.stringify(text)}: write it as NAMESPACE/NAME`);
  return { namespace, name };
}

/** Requests a token, which ends when it expires or the account is deleted. The server may shorten its lifetime. */
export async function requestToken(hub: KubeClient, account: Required<ObjectName>, ttlMs: number): Promise<Token> {
  if (ttlMs < MIN_TTL_MS) throw invalid('--ttl must be at least 10m for a service account');
  const body = {
    apiVersion: 'authentication.k8s.io/v1',
    kind: 'TokenRequest',
    spec: { expirationSeconds: Math.ceil(ttlMs / 1000) },
  };
  try {
    return (await hub.request<{ status: Token }>('POST', resourcePath(SERVICE_ACCOUNTS, account, 'token'), { body }))
      .status;
  } catch (error) {
    if (!isApiError(error, 404)) throw error;
    const { namespace, name } = account;
    throw invalid(
      `the hub has no service account ${namespace}/${name}. Make it there with: ` +
        `kubectl -n ${shellWord(namespace)} create serviceaccount ${shellWord(name)}`,
    );
  }
}

/**
 * Lists the account as one that is meant for the hub, where a dedicated hub would otherwise deny it everything. That takes
 * an administrator. Anyone else learns of the annotation from the first request that is denied.
 */
export async function admitToHub(hub: KubeClient, { namespace, name }: Required<ObjectName>): Promise<void> {
  const spec = { user: serviceAccountUser(namespace, name), nonResourceAttributes: { verb: 'get', path: '/api' } };
  const review = await hub
    .request<{ status: { reason?: string } }>('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', {
      body: { spec },
    })
    .catch(ignoreCodes(403));
  if (!review?.status.reason?.includes(ANNOTATIONS.hubAccounts)) return;
  const home = await hub.get(NAMESPACES, { name: namespace });
  const annotations = { [ANNOTATIONS.hubAccounts]: [...new Set([...hubAccountsOf(home), name])].join() };
  const metadata = { resourceVersion: home?.metadata.resourceVersion, annotations };
  await hub.patch(NAMESPACES, { name: namespace }, 'merge', { metadata });
  note(
    `Added ${name} to the annotation ${ANNOTATIONS.hubAccounts} of the namespace ${namespace}. Its roles now count on ` +
      'the hub, also for whoever may edit that namespace.',
  );
}
