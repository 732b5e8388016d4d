import { describeObject, keyOfId, type ManifestStatus, type Work } from '@skein/common';
import { shellWord } from '../shell/terminal.ts';
import { ownerOf } from './records.ts';
import { statusView } from './severity.ts';
import type { BindingView, ObjectView, PodView, StatusView } from './views.ts';

type Pod = NonNullable<ManifestStatus['pods']>[number];

/** The hub knows no member's kubeconfig, so the line for a member assumes a context named as the cluster is. */
export function logsCommand(pod: Omit<PodView, 'logs'>, from: 'member' | 'hub'): string {
  const { name, namespace, cluster } = pod;
  // These names come from the member. `--flag=value` and `pod/NAME` keep one that begins with a dash from being a flag.
  const words =
    from === 'hub'
      ? ['kubectl', 'skein', 'logs', '-n', namespace, `pod/${name}.${cluster}`]
      : ['kubectl', '--context', cluster, '-n', namespace, 'logs', `pod/${name}`];
  if (pod.container) words.push(`--container=${pod.container}`);
  if (pod.restarts > 0) words.push('--previous');
  return words.map(shellWord).join(' ');
}

function podView(pod: Pod, namespace: string | undefined, cluster: string): PodView {
  const view = { ...pod, namespace: namespace ?? 'default', cluster };
  return { ...view, logs: logsCommand(view, 'member') };
}

/** While a binding has one of these reasons, the status of its Works is out of date. */
const OVERRULING = new Set(['ClusterUnreachable', 'HubBehind']);

function objectStatus(
  { state, health, healthRule, message }: ManifestStatus,
  work: Work,
  binding: BindingView,
): StatusView {
  if (OVERRULING.has(binding.reason)) return statusView(binding.reason, binding.message);
  if ((work.status?.observedGeneration ?? 0) < (work.metadata.generation ?? 0)) return statusView('Pending');
  // In a region, it may have failed on one cluster while another lacks it.
  if (state === 'Pending' && health === 'Unhealthy') return statusView('Unhealthy', message);
  if (state !== 'Applied') return statusView(state, message);
  if (health === 'Healthy') return statusView('Available', message);
  if (health === 'Unknown' && healthRule) return statusView('HealthUnknown', message);
  return statusView(health === 'Unhealthy' ? 'Unhealthy' : 'Progressing', message);
}

/** The objects of one binding's Works; with `key`, only that one. */
export function objectViews(works: readonly Work[], binding: BindingView, key?: string): ObjectView[] {
  return works.flatMap((work) =>
    (work.status?.manifests ?? [])
      .filter((manifest) => key === undefined || keyOfId(manifest) === key)
      .map((manifest) => ({
        object: describeObject(keyOfId(manifest)),
        cluster: binding.cluster,
        placement: ownerOf(work),
        ...objectStatus(manifest, work, binding),
        revision: binding.revision,
        state: manifest.state,
        health: OVERRULING.has(binding.reason) ? 'Unknown' : manifest.health,
        ...(OVERRULING.has(binding.reason)
          ? {}
          : { healthRule: manifest.healthRule, healthField: manifest.healthField }),
        lastContact: binding.lastContact,
        drift: manifest.drift ?? [],
        driftTruncated: manifest.driftTruncated ?? false,
        pods: manifest.pods?.map((pod) => podView(pod, manifest.namespace, binding.cluster)) ?? [],
      })),
  );
}
