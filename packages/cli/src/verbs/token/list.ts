import {
  compareText,
  decodeTokenRecord,
  HUB_NAMESPACE,
  listSome,
  TOKEN_SELECTOR,
  tokenSecretName,
} from '@skein/common';
import { SECRETS, type KubeClient, type KubeObject } from '@skein/kube';
import { note, printData, printTable } from '../../shell/output.ts';

/** What the hub stores of a token. The secret itself is not stored. */
export interface TokenView {
  id: string;
  state: 'Usable' | 'Used' | 'Expired' | 'Unreadable';
  clusterName?: string | undefined;
  expiresAt?: string;
  uses: number;
  usedBy: string[];
  labels: Record<string, string>;
}

function viewOf(secret: KubeObject): TokenView {
  const id = secret.metadata.name.replace(tokenSecretName(''), '');
  const record = decodeTokenRecord(secret);
  if (!record) return { id, state: 'Unreadable', uses: 0, usedBy: [], labels: {} };
  const { clusterName, expiresAt, uses, usedBy, labels } = record;
  const state = usedBy.length >= uses ? 'Used' : Date.parse(expiresAt) > Date.now() ? 'Usable' : 'Expired';
  return { id, state, clusterName, expiresAt, uses, usedBy: usedBy.map(({ cluster }) => cluster), labels };
}

export async function readTokens(client: KubeClient): Promise<TokenView[]> {
  const secrets = await client.list(SECRETS, { namespace: HUB_NAMESPACE, labelSelector: TOKEN_SELECTOR });
  return secrets.map(viewOf).sort((a, b) => compareText(a.expiresAt ?? '', b.expiresAt ?? ''));
}

export async function listTokens(client: KubeClient, output: 'json' | 'yaml' | 'wide' | undefined): Promise<void> {
  const tokens = await readTokens(client);
  if (output === 'json' || output === 'yaml') return printData({ items: tokens }, output);
  if (tokens.length === 0) return note('There are no tokens. Make one with "kubectl skein token create".');
  printTable(
    ['ID', 'STATE', 'CLUSTER', 'USED', 'EXPIRES', 'LABELS', ...(output ? ['USED BY'] : [])],
    tokens.map(({ id, state, clusterName, expiresAt, uses, usedBy, labels }) => [
      id,
      state,
      clusterName ?? '(any)',
      `${usedBy.length}/${uses}`,
      expiresAt,
      Object.entries(labels)
        .map(([key, value]) => `${key}=${value}`)
        .join(','),
      ...(output ? [listSome(usedBy, 10)] : []),
    ]),
  );
}
