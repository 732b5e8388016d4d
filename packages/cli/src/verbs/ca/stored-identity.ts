import { decodeIdentity, IDENTITY_SECRET, type Identity } from '@skein/hub/installation';
import { SECRETS, type KubeClient, type KubeObject } from '@skein/kube';
import { invalid } from '../../shell/exit.ts';

export async function readIdentity(client: KubeClient): Promise<{ identity: Identity; secret: KubeObject }> {
  const secret = await client.get(SECRETS, IDENTITY_SECRET);
  if (!secret) throw invalid(`no Skein hub has started against ${client.server}: check --kubeconfig and --context`);
  return { identity: decodeIdentity(secret), secret };
}
