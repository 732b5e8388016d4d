import { counted, HUB_NAMESPACE, parseToken, tokenSecretName } from '@skein/common';
import { SECRETS, type KubeClient } from '@skein/kube';
import { confirm } from '../../shell/confirm.ts';
import { invalid } from '../../shell/exit.ts';
import { note, print } from '../../shell/output.ts';
import { readTokens } from './list.ts';

/** What is not an ID may be a secret, so errors do not repeat it. */
function idOf(text: string): string {
  if (/^[0-9a-f]{8}$/.test(text.trim())) return text.trim();
  if (text.trim().startsWith('skein1.')) return parseToken(text).id;
  throw invalid('give a whole token, or its ID of 8 characters from "kubectl skein token list"');
}

export async function deleteTokens(client: KubeClient, given: string[], options: { yes?: boolean }): Promise<void> {
  const ids = [...new Set(given.map(idOf))];
  const stored = await readTokens(client);
  const tokens = ids.map((id) => {
    const token = stored.find((each) => each.id === id);
    if (!token) throw invalid(`there is no token ${id}, so nothing was deleted: see "kubectl skein token list"`);
    return token;
  });
  for (const { id, state, clusterName = 'any cluster', usedBy, uses } of tokens)
    note(`${id}: ${state.toLowerCase()}, for ${clusterName}, ${usedBy.length} of ${counted(uses, 'use')} taken`);
  await confirm(`Delete ${counted(ids.length, 'token')}?`, options);
  for (const id of ids) {
    await client.delete(SECRETS, { namespace: HUB_NAMESPACE, name: tokenSecretName(id) });
    print(`token ${id} deleted`);
  }
}
