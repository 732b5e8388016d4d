// Logs, exec, cp and port-forward through the API proxy, on real containers, for a user with rights to one namespace.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { eventually } from '@skein/sandbox';
import { kubectl, skein, type Target } from '../support/commands.ts';
import { deployment, placement, type AnyObject } from '../support/fixtures.ts';
import { BUSYBOX_IMAGE } from './images.ts';

const NAMESPACE = 'debug';
const PATIENT = { timeoutMs: 90_000, intervalMs: 1000 };
const LOG_LINES = 60_000;

function workload(name: string, script: string): AnyObject {
  const made = deployment(NAMESPACE, name, { image: BUSYBOX_IMAGE });
  const pod = Object.assign(made['spec'].template.spec, { terminationGracePeriodSeconds: 0 });
  pod.containers[0].command = ['busybox', 'sh', '-c', script];
  return made;
}

/** `hub` is an administrator's kubeconfig, and `host` the cluster that runs the charts and is the member too. */
export async function checkPodAccess(hub: Target, host: Target): Promise<void> {
  const serve = 'mkdir /www; echo hello > /www/index.html; httpd -f -p 8000 -h /www';
  const print = `awk 'BEGIN { for (i = 0; i < ${LOG_LINES}; i++) print "${'x'.repeat(100)}" }'`;
  const objects = [
    placement(NAMESPACE, 'app', { resources: [{ kind: 'Deployment' }] }),
    workload('crash', 'echo cannot reach the database; exit 3'),
    workload('web', `busybox --install -s /usr/local/bin; ${print}; ${serve}`),
  ];
  await kubectl(hub, `create namespace ${NAMESPACE}`);
  await kubectl(hub, `-n ${NAMESPACE} create rolebinding dev --clusterrole edit --user dev`);
  await kubectl(hub, 'apply -f -', { input: objects.map((each) => JSON.stringify(each)).join('\n') });

  const [direct, dev] = ['/run/dev.kubeconfig', '/run/dev-proxy.kubeconfig'];
  const address = await kubectl(host, '-n skein-system get service skein-hub-proxy -o jsonpath={.spec.clusterIP}');
  await skein(host, `kubeconfig --user dev --output-file ${direct}`);
  await skein(direct, `kubeconfig --proxy --server ${address}:443 --output-file ${dev}`);
  await kubectl(dev, `config set-context --current --namespace ${NAMESPACE}`);

  await eventually(async () => {
    assert.match(
      await kubectl(dev, 'get pods'),
      /crash-\S+\.east .*(CrashLoopBackOff|Error)[^]*web-\S+\.east .*Running/,
    );
    assert.equal(await kubectl(dev, 'logs deploy/crash --previous'), 'cannot reach the database\n');
    assert.match(await skein(dev, 'why deploy/crash'), /\| cannot reach the database/);
    assert.match(await kubectl(dev, 'describe pods -l app=crash'), /\[east\] Back-off restarting/);
  }, PATIENT);
  console.log(await kubectl(dev, 'get pods,replicasets -o wide'), await skein(dev, 'why deploy/crash'));
  assert.match((await kubectl.try(dev, '-n skein-agent get pods')).stderr, /User "dev" cannot list/);

  // A service account that is meant for members has no rights on the hub, by way of the proxy as by any other.
  await kubectl(hub, `-n ${NAMESPACE} create serviceaccount app`);
  await kubectl(hub, `-n ${NAMESPACE} create rolebinding app --clusterrole edit --serviceaccount ${NAMESPACE}:app`);
  for (const path of ['pods', 'secrets', 'pods/a.east/log'])
    assert.match(
      (
        await kubectl.try(
          dev,
          `get --raw /api/v1/namespaces/${NAMESPACE}/${path} --as system:serviceaccount:${NAMESPACE}:app`,
        )
      ).stderr,
      /this account is for members/,
    );

  const pod = await kubectl(dev, 'get pods -l app=web -o jsonpath={.items[0].metadata.name}');
  for (const websockets of ['true', 'false']) {
    const env = { KUBECTL_REMOTE_COMMAND_WEBSOCKETS: websockets, KUBECTL_PORT_FORWARD_WEBSOCKETS: websockets };
    const shell = await kubectl.try(dev, 'exec -i deploy/web -- sh', { env, input: 'hostname; echo no >&2; exit 7' });
    assert.deepEqual([shell.code, `${shell.stdout.trim()}.east`, shell.stderr.split('\n')[0]], [7, pod, 'no']);

    const content = randomBytes(5_000_000);
    writeFileSync('/run/sent', content);
    await kubectl(dev, `cp /run/sent ${pod}:/www/file`, { env });
    await kubectl(dev, `cp ${pod}:/www/file /run/received`, { env });
    assert.ok(readFileSync('/run/received').equals(content));

    const forward = kubectl.start(dev, 'port-forward deploy/web :8000', { env });
    const [local] = await eventually(() => /127\.0\.0\.1:\d+/.exec(forward.stdout) ?? assert.fail(forward.stderr));
    assert.ok(Buffer.from(await (await fetch(`http://${local}/file`)).arrayBuffer()).equals(content));
    await forward.stop();
  }

  for (const [way, target, name] of [
    ['on the member', host, pod.replace('.east', '')],
    ['through the proxy', dev, pod],
  ] as const) {
    const startedAt = performance.now();
    const { length } = await kubectl(target, `-n ${NAMESPACE} logs ${name}`);
    assert.equal(length, LOG_LINES * 101);
    console.log(`a log of ${length} bytes ${way}: ${Math.round(performance.now() - startedAt)} ms`);
  }
  await kubectl(dev, `delete pod ${pod}`);
  assert.ok(!(await kubectl(host, `-n ${NAMESPACE} get pods`)).includes(pod.replace('.east', '')));
  await kubectl(hub, `-n ${NAMESPACE} delete placement app --timeout=50s`);
}
