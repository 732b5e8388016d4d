// Statuses that a member's API server would take, for each built-in kind.
import * as fc from 'fast-check';
import { deployment, job, type AnyObject } from '../support/index.ts';

export const MEMBER_GENERATION = 9;

const time = fc.nat(59).map((minute) => `2024-01-01T00:${`${minute}`.padStart(2, '0')}:00Z`);
const observedGeneration = fc.constantFrom(MEMBER_GENERATION, MEMBER_GENERATION, MEMBER_GENERATION - 1);
const sometimes = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 2 });
const oneOf = fc.constantFrom;

function conditions(types: string[], more: Record<string, fc.Arbitrary<unknown>> = {}) {
  const condition = fc.record({
    type: oneOf(...types),
    status: oneOf('True', 'True', 'False', 'Unknown'),
    reason: oneOf('Because', 'ProgressDeadlineExceeded'),
    message: oneOf('one', 'another'),
    lastTransitionTime: time,
    ...more,
  });
  return fc.uniqueArray(condition, { selector: ({ type }) => type });
}

/** Counters that never exceed those before them, and are often all 2, which is done. */
function descending(...fields: string[]) {
  const counts = fc.oneof(
    fc.constant(fields.map(() => 2)),
    fc.array(fc.nat(4), { minLength: fields.length, maxLength: fields.length }),
  );
  return counts.map((all) => Object.fromEntries(all.toSorted((a, b) => b - a).map((n, i) => [fields[i], n])));
}

function merged(...parts: fc.Arbitrary<object>[]) {
  return fc.tuple(...parts).map((all) => Object.assign({}, ...all));
}

const holding = (lastTransitionTime: string, ...types: string[]) =>
  types.map((type) => ({ type, status: 'True', reason: 'Because', lastTransitionTime }));

const jobStatus = (indexed: boolean) =>
  fc
    .tuple(
      oneOf('new', 'suspended', 'running', 'failing', 'failed', 'succeeding', 'complete', 'complete'),
      time,
      time,
      fc.nat(2),
      fc.nat(2),
      fc.nat(2),
    )
    .map(([stage, one, other, active, succeeded, failed]) => {
      const [startTime, end] = [one, other].sort();
      const indexes = indexed
        ? { completedIndexes: [undefined, '1', '0,2'][succeeded], failedIndexes: [undefined, '3', '3-4'][failed] }
        : {};
      const started = { startTime, succeeded, failed, ...indexes };
      return {
        new: {},
        suspended: { conditions: holding(end, 'Suspended') },
        running: { ...started, active, ready: Math.min(active, 1) },
        failing: { ...started, terminating: active, conditions: holding(end, 'FailureTarget') },
        failed: { ...started, conditions: holding(end, 'FailureTarget', 'Failed') },
        succeeding: { ...started, terminating: active, conditions: holding(end, 'SuccessCriteriaMet') },
        complete: { ...started, completionTime: end, conditions: holding(end, 'SuccessCriteriaMet', 'Complete') },
      }[stage];
    });

const balancer = (...entries: object[]) => fc.record({ loadBalancer: fc.record({ ingress: fc.subarray(entries) }) });

export function kindsAndStatuses(namespace: string): Record<string, [AnyObject, fc.Arbitrary<object>]> {
  const { selector, template } = deployment(namespace).spec;
  const of = (apiVersion: string, kind: string, spec: object): AnyObject => ({
    apiVersion,
    kind,
    metadata: { namespace, name: '' },
    spec,
  });
  const replicated = { replicas: 2, selector, template };
  const counters = ['readyReplicas', 'availableReplicas'];
  const storage = { accessModes: ['ReadWriteOnce'] };
  const container = fc.boolean().map((ready) => ({
    name: 'app',
    ready,
    restartCount: 0,
    image: 'a',
    imageID: '',
    state: ready ? { running: { startedAt: '2024-01-01T00:00:00Z' } } : { waiting: { reason: 'Pulling' } },
    lastState: {},
  }));
  return {
    Deployment: [
      of('apps/v1', 'Deployment', replicated),
      merged(
        descending('replicas', 'updatedReplicas', ...counters),
        fc.record({
          observedGeneration,
          collisionCount: sometimes(fc.nat(2)),
          conditions: conditions(['Available', 'Progressing', 'ReplicaFailure']),
        }),
      ),
    ],
    ReplicaSet: [
      of('apps/v1', 'ReplicaSet', replicated),
      merged(
        descending('replicas', 'fullyLabeledReplicas', ...counters),
        fc.record({ observedGeneration, conditions: conditions(['ReplicaFailure']) }),
      ),
    ],
    StatefulSet: [
      of('apps/v1', 'StatefulSet', replicated),
      merged(
        descending('replicas', 'currentReplicas', ...counters, 'updatedReplicas'),
        fc.record({
          observedGeneration,
          collisionCount: sometimes(fc.nat(2)),
          currentRevision: oneOf('a', 'b'),
          updateRevision: oneOf('a', 'b'),
        }),
      ),
    ],
    DaemonSet: [
      of('apps/v1', 'DaemonSet', { selector, template }),
      merged(
        descending(
          'desiredNumberScheduled',
          'currentNumberScheduled',
          'numberReady',
          'numberAvailable',
          'updatedNumberScheduled',
        ),
        fc.record({ observedGeneration, collisionCount: sometimes(fc.nat(2)) }),
      ),
    ],
    Job: [job(namespace), jobStatus(false)],
    'Indexed Job': [
      job(namespace, '', { spec: { completionMode: 'Indexed', completions: 5, backoffLimitPerIndex: 0 } }),
      jobStatus(true),
    ],
    CronJob: [
      of('batch/v1', 'CronJob', { schedule: '* * * * *', jobTemplate: { spec: job(namespace).spec } }),
      fc.record({
        active: fc.subarray([
          { kind: 'Job', name: 'a' },
          { kind: 'Job', name: 'b' },
        ]),
        lastScheduleTime: sometimes(time),
        lastSuccessfulTime: sometimes(time),
      }),
    ],
    Service: [
      of('v1', 'Service', { type: 'LoadBalancer', allocateLoadBalancerNodePorts: false, ports: [{ port: 80 }] }),
      balancer(
        { ip: '192.0.2.1', ipMode: 'VIP' },
        { ip: '192.0.2.2', ipMode: 'Proxy' },
        { hostname: 'lb.example.com' },
      ),
    ],
    Ingress: [
      of('networking.k8s.io/v1', 'Ingress', { defaultBackend: { service: { name: 'web', port: { number: 80 } } } }),
      balancer({ ip: '192.0.2.1' }, { hostname: 'lb.example.com' }),
    ],
    Pod: [
      of('v1', 'Pod', template.spec),
      fc.record({
        phase: oneOf('Pending', 'Running', 'Succeeded', 'Failed'),
        qosClass: oneOf('BestEffort'),
        containerStatuses: fc.array(container, { maxLength: 1 }),
        conditions: conditions(['Ready', 'PodScheduled'], { lastProbeTime: fc.constant(null), observedGeneration }),
      }),
    ],
    PersistentVolumeClaim: [
      of('v1', 'PersistentVolumeClaim', { ...storage, resources: { requests: { storage: '1Gi' } } }),
      fc.record({
        phase: oneOf('Pending', 'Bound', 'Lost'),
        capacity: sometimes(fc.record({ storage: oneOf('1Gi', '2Gi') })),
      }),
    ],
    PersistentVolume: [
      {
        ...of('v1', 'PersistentVolume', {
          ...storage,
          capacity: { storage: '1Gi' },
          csi: { driver: 'example.com', volumeHandle: 'a' },
        }),
        metadata: { name: '' },
      },
      fc.record({ phase: oneOf('Available', 'Bound', 'Released', 'Failed'), lastPhaseTransitionTime: time }),
    ],
    HorizontalPodAutoscaler: [
      of('autoscaling/v2', 'HorizontalPodAutoscaler', {
        maxReplicas: 5,
        scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
      }),
      merged(
        descending('desiredReplicas', 'currentReplicas'),
        fc.record({ lastScaleTime: sometimes(time), conditions: conditions(['AbleToScale', 'ScalingLimited']) }),
      ),
    ],
    PodDisruptionBudget: [
      of('policy/v1', 'PodDisruptionBudget', { minAvailable: 1, selector }),
      merged(
        descending('expectedPods', 'desiredHealthy', 'currentHealthy', 'disruptionsAllowed'),
        fc.record({ observedGeneration, conditions: conditions(['DisruptionAllowed'], { observedGeneration }) }),
      ),
    ],
  };
}
