// Pods that fail in each way that a real kubelet and scheduler report.
import assert from 'node:assert/strict';
import { eventually } from '@skein/sandbox';
import { kubectl, skein, type Target } from '../support/commands.ts';
import { deployment, placement, type AnyObject } from '../support/fixtures.ts';
import { BUSYBOX_IMAGE } from './images.ts';

const NAMESPACE = 'failing';
const PATIENT = { timeoutMs: 90_000, intervalMs: 2000 };
const absent = { name: 'absent' };

/** By name: fields of the pod, fields of its container, and the reason to expect. */
const FAILURES: Record<string, [object, object, RegExp]> = {
  image: [{}, { image: 'localhost/absent:1' }, /ErrImagePull|ImagePullBackOff/],
  variable: [{}, { envFrom: [{ configMapRef: absent }] }, /CreateContainerConfigError.*ConfigMap absent/],
  volume: [
    { volumes: [{ ...absent, configMap: absent }] },
    { volumeMounts: [{ ...absent, mountPath: '/absent' }] },
    /FailedMount.*ConfigMap absent/,
  ],
  node: [{ nodeSelector: { disk: 'absent' } }, {}, /Unschedulable/],
  // It serves until it is asked to stop, and from then on exits at once.
  crash: [
    { volumes: [{ name: 'state', emptyDir: {} }] },
    {
      command: ['busybox', 'sh', '-c', '[ -e /state/stop ] || { busybox nc -l -p 8000; : > /state/stop; }; exit 3'],
      volumeMounts: [{ name: 'state', mountPath: '/state' }],
      readinessProbe: { exec: { command: ['busybox', 'test', '!', '-e', '/state/stop'] }, periodSeconds: 1 },
    },
    /(CrashLoopBackOff|Error) in container app[^]*exit code 3/,
  ],
};

function workload(name: string, podFields: object = {}, containerFields: object = {}): AnyObject {
  const made = deployment(NAMESPACE, name, { image: BUSYBOX_IMAGE });
  const pod = Object.assign(made['spec'].template.spec, { terminationGracePeriodSeconds: 0 }, podFields);
  Object.assign(pod.containers[0], containerFields);
  return made;
}

export async function checkFailingPods(hub: Target, host: Target): Promise<void> {
  const apply = (...objects: object[]) =>
    kubectl(hub, 'apply -f -', { input: objects.map((each) => JSON.stringify(each)).join('\n') });
  await kubectl(hub, `create namespace ${NAMESPACE}`);
  const failures = Object.entries(FAILURES);
  await apply(placement(NAMESPACE), ...failures.map(([name, [pod, container]]) => workload(name, pod, container)));

  await kubectl(hub, `-n ${NAMESPACE} rollout status deploy/crash --timeout=50s`);
  const address = await kubectl(host, `-n ${NAMESPACE} get pods -l app=crash -o jsonpath={.items[0].status.podIP}`);
  await fetch(`http://${address}:8000`, { signal: AbortSignal.timeout(1000) }).catch(() => {});

  for (const [name, [, , reason]] of failures) {
    const answer = await eventually(async () => {
      const { stdout } = await skein.try(hub, `why deploy/${name} -n ${NAMESPACE}`);
      assert.match(stdout, new RegExp(`^Unhealthy: .*: its pods fail: .*(${reason.source})`));
      return stdout;
    }, PATIENT);
    console.log(answer);
  }

  await apply(...failures.map(([name]) => workload(name)));
  await kubectl(hub, `-n ${NAMESPACE} wait placement/app --for=condition=Ready --timeout=50s`);
  await kubectl(hub, `-n ${NAMESPACE} delete placement app --timeout=50s`);
}
