// Runs a release in a sandbox, and saves what it writes as samples/COMMIT. Usage: node e2e/formats/record.ts COMMIT
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { API_VERSION, HUB_NAMESPACE } from '@skein/common';
import { discover, SECRETS, stringifyJson, type KubeObject } from '@skein/kube';
import { eventually, reservePort, scratchDirectory, startFleet } from '@skein/sandbox';
import { kubectl, pluginAt, startCommand } from '../support/commands.ts';
import { clusterPlacement, configMap, deployment, job, placement } from '../support/fixtures.ts';
import { buildRelease } from '../upgrade/release.ts';
import { messageSamples } from './record-messages.ts';

const [commit] = process.argv.slice(2);
if (!commit) throw new Error('name the commit of a release');
const folder = join(import.meta.dirname, 'samples', commit);
const tapFile = join(scratchDirectory('tap'), 'calls.jsonl');

const metadata = (name: string) => ({ namespace: 'shop', name });
const web = deployment('shop', 'web', { replicas: 2 });
web['spec'].template.spec.containers[0].envFrom = [{ secretRef: { name: 'password' } }];
const OBJECTS = [
  { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } },
  { apiVersion: 'v1', kind: 'Secret', metadata: metadata('password'), data: { password: btoa('hunter2') } },
  { apiVersion: 'v1', kind: 'Service', metadata: metadata('web'), spec: { ports: [{ port: 80 }] } },
  web,
  job('shop'),
  configMap('shop', 'settings', { greeting: 'grüß dich' }),
  configMap('shop', 'extra'),
  placement('shop', 'app', {
    resources: ['Deployment', 'Service', 'Job', 'ConfigMap'].map((kind) => ({ kind })),
    replicas: { mode: 'Divide' },
    overrides: [{ resources: [{ kind: 'ConfigMap' }], patch: { data: { cluster: '${cluster.name}' } } }],
    rollout: { stages: [{ name: 'canary', clusters: { names: ['east'] } }] },
  }),
  clusterPlacement('shop', { resources: [{ kind: 'Namespace', name: 'shop', namespaceOnly: true }] }),
  {
    apiVersion: API_VERSION,
    kind: 'ResourceInterpreter',
    metadata: { name: 'widgets' },
    spec: {
      target: { apiVersion: 'example.io/v1', kind: 'Widget' },
      rules: { dependencies: [{ apiVersion: 'v1', kind: 'Secret', namePath: '/spec/secret' }] },
    },
  },
];

function save(name: string, value: unknown): void {
  const withoutManagers = JSON.parse(stringifyJson(value), (key, each) => (key === 'managedFields' ? undefined : each));
  writeFileSync(join(folder, name), `${JSON.stringify(withoutManagers, null, 2)}\n`);
}

const programs = await buildRelease(commit);
const skein = pluginAt(programs.plugin);
const fleet = await startFleet({
  programs,
  members: ['east'],
  controllers: 'workloads',
  agentEnv: { NODE_OPTIONS: `--import=${new URL('tap.js', import.meta.url).href}`, TAP_FILE: tapFile },
});
try {
  const { hub } = fleet;
  const east = fleet.member('east');
  await kubectl(hub, 'create -f -', { input: OBJECTS.map((each) => stringifyJson(each)).join('\n') });
  await kubectl(hub, 'wait -n shop placement/app --for=condition=Ready --timeout=60s');
  await kubectl(hub, 'delete -n shop configmap/extra');
  await kubectl(east, 'wait -n shop configmap/extra --for=delete --timeout=60s');
  // The agent's next hello lists what it holds.
  await east.agent.restart();
  await skein(hub, 'rollout status placement/app -n shop');
  await east.agent.stop();

  mkdirSync(folder, { recursive: true });
  await skein(hub, ['backup', join(folder, 'hub.backup')]);
  const kinds = (await discover(hub.client)).resources.filter(({ apiVersion }) => apiVersion === API_VERSION);
  save('kinds.json', (await Promise.all(kinds.map((kind) => hub.client.list(kind)))).flat());
  save('messages.json', messageSamples(commit, tapFile));
  save('token.json', { token: (await skein(hub, 'token create --label env=prod --uses 3 -o token')).trim() });
  save('hub-secrets.json', await hub.client.list(SECRETS, { namespace: HUB_NAMESPACE }));
  const isAgents = (secret: KubeObject) => String(secret['type']).startsWith('skein.dev/agent-');
  save('agent-secrets.json', (await east.client.list(SECRETS)).filter(isAgents));

  const keeper = startCommand(process.execPath, [
    join(dirname(programs.hub), 'skein-control-plane.js'),
    `--kubeconfig=${hub.kubeconfig}`,
    'certificates',
    '--namespace=default',
    '--name=skein-hub',
    `--http-listen=127.0.0.1:${await reservePort()}`,
  ]);
  const at = { namespace: 'default', name: 'skein-hub-keys' };
  save('control-plane-keys.json', await eventually(async () => (await hub.client.get(SECRETS, at)) ?? false));
  await keeper.stop();
} finally {
  await fleet.stop();
}
