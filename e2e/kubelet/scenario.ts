import assert from 'node:assert/strict';
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sleep } from '@skein/kube';
import { eventually, type ControlPlane } from '@skein/sandbox';
import { helm, kubectl, skein, type Running, type Target } from '../support/commands.ts';
import { deployment, placement } from '../support/fixtures.ts';
import { step } from '../support/step.ts';
import { checkFailingPods } from './failing-pods.ts';
import { BUSYBOX_IMAGE } from './images.ts';
import { WORK } from './machine.ts';
import { VOLUMES } from './node.ts';
import { checkPodAccess } from './pod-access.ts';
import { checkSelfUpgrade } from './self-upgrade.ts';

const HUB = 'skein-hub deploy/charts/skein-hub -n skein-system';
const AGENT = 'skein-agent deploy/charts/skein-agent -n skein-agent';
const HUB_ADDRESS = 'skein-hub.skein-system.svc:8443';
/** The hub's kubeconfig, as the plugin writes it. */
const hub = '/run/hub.kubeconfig';
const SECRET_VALUE = 'only-ever-stored-encrypted';
const PATIENT = { timeoutMs: 150_000, intervalMs: 1000 };

const json = async (target: Target, args: string) => JSON.parse(await kubectl(target, `${args} -o json`));
const release = (host: Target, args: string) => helm(host, `${args} --wait --timeout=140s`, PATIENT);

/** A web server that serves its ConfigMap, and is fit for the restricted pod standard. */
function webObjects(replicas: number): object[] {
  const web = deployment('shop', 'web', { replicas, image: BUSYBOX_IMAGE });
  const pod = web['spec'].template.spec;
  pod.securityContext = { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } };
  pod.volumes = [{ name: 'page', configMap: { name: 'page' } }];
  Object.assign(pod.containers[0], {
    command: ['busybox', 'httpd', '-f', '-p', '8000', '-h', '/page'],
    volumeMounts: [{ name: 'page', mountPath: '/page' }],
    readinessProbe: { httpGet: { port: 8000 }, periodSeconds: 1 },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  });
  const metadata = { namespace: 'shop', name: 'page' };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'index.html': 'placed by Skein' } },
    { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { password: SECRET_VALUE } },
    web,
    placement('shop'),
  ];
}

/** Asks the hub for this many replicas, and sees that it reports them ready and that they really answer. */
async function runWeb(host: Target, replicas: number): Promise<string[]> {
  const input = webObjects(replicas)
    .map((object) => JSON.stringify(object))
    .join('\n');
  await eventually(() => kubectl(hub, 'apply -f -', { input }), PATIENT);
  await eventually(() => kubectl(hub, '-n shop rollout status deploy/web --timeout=20s'), PATIENT);
  assert.equal((await json(hub, '-n shop get deploy web')).status.readyReplicas, replicas);
  assert.deepEqual((await json(hub, 'get pods,replicasets -A')).items, [], 'the hub itself runs nothing');
  return servingPods(host, replicas);
}

async function servingPods(host: Target, count: number): Promise<string[]> {
  const { items } = await json(host, '-n shop get pods');
  assert.equal(items.length, count);
  for (const { status } of items)
    assert.equal(await (await fetch(`http://${status.podIP}:8000`)).text(), 'placed by Skein');
  return items.map(({ metadata }: any) => metadata.uid);
}

async function identity(host: Target): Promise<unknown> {
  return {
    keys: (await json(host, '-n skein-system get secret skein-hub-keys')).metadata.uid,
    hubId: (await eventually(() => json(hub, '-n skein-system get configmap skein-hub-info'), PATIENT)).data.hubId,
    member: (await json(hub, 'get membercluster east')).metadata.annotations,
    deployment: (await json(hub, '-n shop get deploy web')).metadata.uid,
  };
}

/** A port-forward ends with the pod behind it. */
async function keepForwarding(start: () => Running): Promise<never> {
  for (;;) await Promise.all([start().result, sleep(1000)]);
}

export async function runScenario(host: ControlPlane, etcdMembers: number): Promise<void> {
  const values = etcdMembers === 1 ? '' : `--set controlPlane.etcd.members=${etcdMembers}`;
  for (const namespace of ['skein-system', 'skein-agent', 'shop']) {
    await kubectl(host, `create namespace ${namespace}`);
    await kubectl(host, `label namespace ${namespace} pod-security.kubernetes.io/enforce=restricted`);
  }
  await step(`install the hub chart with ${values || 'no values'}`, () => release(host, `install ${HUB} ${values}`));

  await step('get in with kubectl skein kubeconfig', async () => {
    const { stderr } = await skein.try(host, `kubeconfig --output-file ${hub}`);
    const [, portForward] = /kubectl (.* port-forward .*)/.exec(stderr) ?? assert.fail(stderr);
    void keepForwarding(() => kubectl.start(host, portForward!, { timeoutMs: 3_600_000 }));
    await eventually(() => kubectl(hub, 'create namespace shop'), PATIENT);
  });

  const agentValues = await step('join by token with the agent chart', async () => {
    const token = (await skein(hub, 'token create --cluster-name east -o token')).trim();
    const set = `--set hub.address=${HUB_ADDRESS},clusterName=east,token=${token}`;
    await release(host, `install ${AGENT} ${set}`);
    await kubectl(hub, 'wait membercluster/east --for=create --for=condition=Ready --timeout=60s');
    return set;
  });

  const [firstPod] = await step('place a Deployment, reach its pod and read its status on the hub', () =>
    runWeb(host, 1),
  );
  console.log(await kubectl(hub, 'get memberclusters,placements,deployments -A'));
  console.log(await kubectl(host, 'get pods -A'));
  const before = await identity(host);

  await step('read crashing, unstartable and unschedulable pods as failing, and their fixes as healthy', () =>
    checkFailingPods(hub, host),
  );

  await step("find the Secret encrypted in etcd's volume", () => {
    const stored = Buffer.concat(globSync(join(VOLUMES, '*/data/member/wal/*.wal')).map((path) => readFileSync(path)));
    assert.ok(stored.includes('placed by Skein') && stored.includes('k8s:enc:secretbox'));
    assert.ok(!stored.includes(SECRET_VALUE) && !stored.includes(btoa(SECRET_VALUE)));
  });

  await step('upgrade both charts, restarting every pod: identity and data stay', async () => {
    const restart = '--reuse-values --set podAnnotations.upgraded=once';
    await Promise.all([
      release(host, `upgrade ${HUB} ${restart} --set advertise=${HUB_ADDRESS}`),
      release(host, `upgrade ${AGENT} ${restart}`),
    ]);
    assert.ok((await runWeb(host, 2)).includes(firstPod!));
    assert.deepEqual(await identity(host), before);
    await eventually(async () => (await skein(hub, 'token create')).includes(HUB_ADDRESS), PATIENT);
  });

  if (etcdMembers > 1) {
    return step('go on with one etcd member gone', async () => {
      await kubectl(host, 'cordon node');
      await kubectl(host, '-n skein-system delete pod skein-hub-etcd-0');
      await eventually(() => kubectl(hub, '-n shop create configmap written-by-two'), PATIENT);
      await eventually(() => kubectl(host, '-n shop get configmap written-by-two'), PATIENT);
      assert.equal((await json(host, '-n skein-system get pod skein-hub-etcd-0')).status.phase, 'Pending');
    });
  }

  await step('turn the API proxy on, with an agent that may place only Deployments', async () => {
    const kinds =
      '[{"apiGroups":["apps"],"resources":["deployments"]},{"apiGroups":[""],"resources":["configmaps","secrets"]}]';
    await Promise.all([
      release(host, `upgrade ${HUB} --reuse-values --set apiProxy.enabled=true`),
      release(
        host,
        `upgrade ${AGENT} --reuse-values --set podAccess=exec,selfUpgrade.enabled=true --set-json rbac.kinds=${kinds}`,
      ),
    ]);
  });
  await step('find a crashing pod, read its log and enter its neighbour, with rights to one namespace', () =>
    checkPodAccess(hub, host),
  );

  await step('upgrade the agent by a ClusterPlacement', async () => {
    await checkSelfUpgrade(hub, host);
    assert.ok((await runWeb(host, 2)).includes(firstPod!));
  });

  await step('uninstall both: the workload runs on', async () => {
    await helm(host, 'uninstall skein-agent -n skein-agent');
    await helm(host, 'uninstall skein-hub -n skein-system');
    await kubectl(host, 'wait pods -A -l app.kubernetes.io/instance --for=delete --timeout=80s');
    assert.ok((await servingPods(host, 2)).includes(firstPod!));
  });

  await step('install both again, with the spent token: the same hub and member', async () => {
    await Promise.all([release(host, `install ${HUB}`), release(host, `install ${AGENT} ${agentValues}`)]);
    assert.ok((await runWeb(host, 3)).includes(firstPod!));
    assert.deepEqual(await identity(host), before);
  });
}

export async function printDiagnosis(host: ControlPlane): Promise<void> {
  console.error((await kubectl.try(host, 'get pods -A -o wide')).stdout);
  const logs = globSync('/var/log/pods/*/*/*.log').map((path) => `--- ${path}\n${readFileSync(path, 'utf8')}`);
  writeFileSync(join(WORK, 'pods.log'), logs.join('\n'));
  writeFileSync(join(WORK, 'events.log'), (await kubectl.try(host, 'get events -A')).stdout);
  console.error(`The logs are in ${WORK}.`);
}
