// A ServiceAccount's `imagePullSecrets` is one atomic list, yet registries' controllers add to it. So it is merged here.
import { groupKindOf, type KubeObject } from '@skein/kube';

export function pullSecretsOf(object: KubeObject): string[] | undefined {
  const list = groupKindOf(object) === '/ServiceAccount' ? object['imagePullSecrets'] : undefined;
  return Array.isArray(list) ? list.map((item: { name?: string }) => item.name ?? '') : undefined;
}

/** The manifest's pull secrets, and those on the member that did not come from the hub. */
export function withMemberPullSecrets(
  manifest: KubeObject,
  live: KubeObject,
  fromHub: string[] | undefined,
): KubeObject {
  const wanted = pullSecretsOf(manifest);
  if (!wanted && !fromHub) return manifest;
  const kept = (pullSecretsOf(live) ?? []).filter((name) => wanted?.includes(name) || !fromHub?.includes(name));
  const names = [...new Set([...kept, ...(wanted ?? [])])];
  return { ...manifest, imagePullSecrets: names.map((name) => ({ name })) };
}
