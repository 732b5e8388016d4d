import { describeObject, listSome, objectKey } from '@skein/common';
import {
  API_SERVICES,
  findCondition,
  getAt,
  nameKey,
  type Condition,
  type KubeClient,
  type KubeObject,
  type ResourceRef,
} from '@skein/kube';
import { ifPermitted } from '../../fleet/records.ts';
import { failure, pass, warning, type Check } from './result.ts';

function type(apiVersion: string, kind: string): ResourceRef {
  return { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: false };
}

const MADE_BY_CONTROLLERS = [type('apps/v1', 'ReplicaSet'), type('apps/v1', 'ControllerRevision'), type('v1', 'Pod')];
const WEBHOOK_CONFIGURATIONS = ['Mutating', 'Validating'].map((kind) =>
  type('admissionregistration.k8s.io/v1', `${kind}WebhookConfiguration`),
);
const ENDPOINT_SLICES = type('discovery.k8s.io/v1', 'EndpointSlice');

interface Webhook {
  name: string;
  failurePolicy?: string;
  clientConfig: { service?: { namespace: string; name: string } };
}

/** Detects workload controllers by the objects and status that they write. The first page of each type is enough. */
export const checkWorkloadControllers: Check = async (client) => {
  for (const resource of MADE_BY_CONTROLLERS) {
    const first = await client.pages(resource, { metadataOnly: true }).next();
    const made = first.done
      ? undefined
      : first.value.items.find(({ metadata }) => metadata.ownerReferences?.some(({ controller }) => controller));
    if (!made) continue;
    return warning(
      `A controller made ${describeObject(objectKey(made))} on the hub. Workloads applied here also run here, and their status is not the fleet's. Give the hub a dedicated control plane.`,
    );
  }
  return pass('No controller has made Pods or ReplicaSets on the hub.');
};

async function servicesWithBackends(client: KubeClient): Promise<Set<string>> {
  const hasReady = (slice: KubeObject): boolean =>
    ((slice['endpoints'] ?? []) as { conditions?: { ready?: boolean } }[]).some(
      ({ conditions }) => conditions?.ready !== false,
    );
  const slices = (await client.list(ENDPOINT_SLICES)).filter(hasReady);
  return new Set(
    slices.map(({ metadata }) => `${metadata.namespace}/${metadata.labels?.['kubernetes.io/service-name']}`),
  );
}

/** The API server measures each admission plugin that it runs. Without its metrics, assume that webhooks are called. */
async function callsWebhooks(client: KubeClient): Promise<boolean> {
  const metrics = (await client.text('GET', '/metrics', { accept: 'text/plain' }).catch(ifPermitted)) ?? '';
  const plugins = metrics
    .split('\n')
    .filter((line) => line.startsWith('apiserver_admission_controller_admission_duration_seconds_count'));
  return plugins.length === 0 || plugins.some((line) => line.includes('AdmissionWebhook"'));
}

export const checkWebhooks: Check = async (client) => {
  const configurations = (await Promise.all(WEBHOOK_CONFIGURATIONS.map((resource) => client.list(resource)))).flat();
  const webhooks = configurations.flatMap((configuration) => (configuration['webhooks'] ?? []) as Webhook[]);
  const backed = webhooks.length > 0 ? await servicesWithBackends(client) : new Set();
  const bare = webhooks.filter(({ clientConfig: { service } }) => service && !backed.has(nameKey(service)));
  if (bare.length === 0) return pass('None lacks a backend.');
  if (!(await callsWebhooks(client))) return pass("The hub's API server calls no admission webhooks.");
  const blocking = bare.some(({ failurePolicy }) => failurePolicy !== 'Ignore');
  return (blocking ? failure : warning)(
    `No backend on the hub for ${listSome(bare.map(({ name }) => name))}, so the writes that they match ${blocking ? 'are refused' : 'are slow'}. Switch the hub's admission webhooks off, or delete these.`,
  );
};

export const checkApiServices: Check = async (client) => {
  const down = (await client.list(API_SERVICES)).filter(
    (service) =>
      findCondition(getAt(service, '/status/conditions') as Condition[] | undefined, 'Available')?.status === 'False',
  );
  if (down.length === 0) return pass('All are available.');
  return warning(
    `No backend on the hub for ${listSome(down.map(({ metadata }) => metadata.name))}. Their types cannot be placed, and deleting a namespace on the hub hangs.`,
  );
};
