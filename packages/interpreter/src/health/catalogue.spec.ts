import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Interpreters } from '../interpreters.ts';
import { CATALOGUE } from './catalogue.ts';
import { conditions, sample } from './samples.fixture.ts';

const interpreters = new Interpreters();
const GATEWAY = 'gateway.networking.k8s.io';
const ATTACHED = { parentRefs: [{ name: 'edge' }] };

type Case = [answer: string, status: object | undefined, spec?: object];

/** The general rule alone gives another answer for each of these. */
const CASES: Record<string, Case[]> = {
  'argoproj.io/Rollout': [
    ['Progressing', { ...conditions('Available=True'), pauseConditions: [{ reason: 'CanaryPauseStep' }] }],
    ['Unhealthy', conditions('Available=True', 'InvalidSpec=True')],
    ['Healthy', { phase: 'Healthy', ...conditions('Available=True', 'Completed=False') }],
  ],
  'argoproj.io/AnalysisRun': [['Unhealthy', { phase: 'Inconclusive' }]],
  'cert-manager.io/Certificate': [
    ['Progressing', conditions('Ready=False:InvalidKeyPair', 'Issuing=True')],
    ['Unhealthy', conditions('Ready=False:Expired')],
  ],
  'cert-manager.io/ClusterIssuer': [['Unhealthy', conditions('Ready=False:NoSecret')]],
  'acme.cert-manager.io/Order': [['Progressing', { state: 'ready' }]],
  'postgresql.cnpg.io/Cluster': [
    ['Progressing', { phase: 'Failing over' }],
    ['Progressing', { phase: 'Primary instance is restarted', ...conditions('Ready=True') }],
    ['Unhealthy', { phase: 'Unable to create required cluster objects' }],
    ['Resting', conditions('Ready=True', 'cnpg.io/hibernation=True')],
  ],
  'postgresql.cnpg.io/Database': [['Unhealthy', { applied: false }]],
  'cluster.x-k8s.io/Machine': [['Progressing', { phase: 'Provisioned' }]],
  'cluster.x-k8s.io/Cluster': [['Resting', { phase: 'Provisioned' }, { paused: true }]],
  'infrastructure.cluster.x-k8s.io/MetalMachineTemplate': [['Healthy', undefined]],
  'storage.example.upbound.io/Bucket': [
    ['Progressing', conditions('Synced=True')],
    ['Resting', conditions('Ready=True', 'Synced=False:ReconcilePaused')],
    ['Unhealthy', conditions('Ready=True', 'LastAsyncOperation=False')],
  ],
  'helm.crossplane.io/ProviderConfig': [['Healthy', undefined]],
  'pkg.crossplane.io/Provider': [['Progressing', conditions('Installed=True')]],
  'external-secrets.io/SecretStore': [['Unhealthy', conditions('Ready=False:NoAccess')]],
  'external-secrets.io/ClusterExternalSecret': [['Unhealthy', { failedNamespaces: [{ namespace: 'shop' }] }]],
  'helm.toolkit.fluxcd.io/HelmRelease': [
    ['Unhealthy', conditions('Ready=False:RollbackSucceeded')],
    ['Resting', conditions('Ready=True'), { suspend: true }],
  ],
  'source.toolkit.fluxcd.io/HelmRepository': [['Healthy', {}, { type: 'oci' }]],
  [`${GATEWAY}/Gateway`]: [
    ['Progressing', conditions('Accepted=True')],
    ['Unhealthy', { ...conditions('Programmed=True'), listeners: [conditions('ResolvedRefs=False:RefNotPermitted')] }],
  ],
  [`${GATEWAY}/HTTPRoute`]: [
    ['Unhealthy', { parents: [conditions('Accepted=True'), conditions('Accepted=False:NoMatchingParent')] }, ATTACHED],
    ['Progressing', { parents: [] }, ATTACHED],
    ['Resting', undefined],
  ],
  'networking.istio.io/VirtualService': [
    ['Healthy', undefined],
    ['Unhealthy', { validationMessages: [{ level: 'WARNING' }, { level: 'ERROR' }] }],
  ],
  'keda.sh/ScaledObject': [
    ['Unhealthy', conditions('Ready=True', 'Fallback=True')],
    ['Resting', conditions('Ready=True', 'Paused=True')],
  ],
  'serving.knative.dev/Service': [['Unhealthy', conditions('Ready=False:RevisionMissing')]],
  'kubeflow.org/PyTorchJob': [
    ['Progressing', conditions('Created=True', 'Running=True')],
    ['Resting', conditions('Suspended=True'), { runPolicy: { suspend: true } }],
  ],
  'monitoring.coreos.com/Prometheus': [['Unhealthy', conditions('Available=True', 'Reconciled=False')]],
  'monitoring.coreos.com/ServiceMonitor': [['Healthy', undefined]],
  'kafka.strimzi.io/Kafka': [
    ['Unhealthy', conditions('NotReady=True')],
    ['Progressing', conditions('Warning=True')],
    ['Resting', conditions('ReconciliationPaused=True')],
  ],
};

async function judge(groupKind: string, status: object | undefined, spec?: object) {
  const { health, resting, rule } = await interpreters.health(sample(groupKind, status, spec));
  return [resting ? 'Resting' : health, rule];
}

test.each(
  Object.entries(CASES).flatMap(([kind, cases]) =>
    cases.map(([answer, status, spec]) => ({ kind, answer, status, spec })),
  ),
)('$kind is $answer with $status', async ({ kind, answer, status, spec }) => {
  expect(await judge(kind, status, spec)).toEqual([answer, 'catalogue']);
  expect((await judge('example.com/Oven', status, spec))[0]).not.toBe(answer);
});

test.each<[string, object]>([
  [
    `${GATEWAY}/Gateway`,
    { ...conditions('Accepted=True', 'Programmed=True'), listeners: [conditions('Conflicted=False')] },
  ],
  [`${GATEWAY}/HTTPRoute`, { parents: [conditions('Accepted=True@2', 'ResolvedRefs=True@2')] }],
  ['cert-manager.io/Certificate', conditions('Ready=True', 'Issuing=True')],
  ['postgresql.cnpg.io/Cluster', { phase: 'Cluster in healthy state', instances: 3, readyInstances: 3 }],
  ['keda.sh/ScaledObject', conditions('Ready=True', 'Active=False', 'Fallback=False')],
  ['kubeflow.org/TFJob', conditions('Running=False', 'Succeeded=True')],
  ['kafka.strimzi.io/Kafka', conditions('Warning=True', 'Ready=True')],
  ['kafka.strimzi.io/KafkaNodePool', { replicas: 3 }],
])('a %s that works is healthy', async (kind, status) => {
  expect((await judge(kind, status, ATTACHED))[0]).toBe('Healthy');
});

test('a failure of earlier content is not one of the present content', async () => {
  const route = sample(`${GATEWAY}/HTTPRoute`, { parents: [conditions('Accepted=False@1')] }, ATTACHED);
  expect(await interpreters.health(route)).toMatchObject({
    health: 'Progressing',
    field: 'status.parents[0].conditions[Accepted].observedGeneration',
  });
});

test('a route waits for each parent that it names, and for none that it has left', async () => {
  const parent = (name: string, text: string) => ({ parentRef: { kind: 'Gateway', name }, ...conditions(text) });
  const [old, edge] = [parent('old', 'Accepted=False@1'), parent('edge', 'Accepted=True@2')];
  const answer = async (parents: object[], ...names: string[]) =>
    (await judge(`${GATEWAY}/HTTPRoute`, { parents }, { parentRefs: names.map((name) => ({ name })) }))[0];
  expect(await answer([old, edge], 'edge')).toBe('Healthy');
  expect(await answer([old, edge], 'old', 'edge')).toBe('Progressing');
  expect(await answer([parent('old', 'Accepted=True@1')], 'edge')).toBe('Progressing');
  expect(await answer([old])).toBe('Resting');
});

test('a ResourceInterpreter wins over the catalogue', async () => {
  const own = new Interpreters();
  const job = sample('kubeflow.org/PyTorchJob', conditions('Running=True'));
  own.setDefinition('jobs', { target: job, rules: { health: { condition: 'Running' } } });
  expect(await own.health(job)).toEqual({
    health: 'Healthy',
    rule: 'ResourceInterpreter jobs',
    field: 'status.conditions[Running]',
  });
});

test('the manual lists every project', () => {
  const [, section = ''] = readFileSync('docs/reference/health.md', 'utf8').split('\n## The catalogue\n');
  expect(Object.keys(CATALOGUE).filter((project) => !section.includes(project))).toEqual([]);
});
