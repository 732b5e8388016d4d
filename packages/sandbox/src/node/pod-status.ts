import { stampConditions, timestamp, type Condition } from '@skein/kube';
import type { Behaviour } from './behaviour.ts';
import type { Container, ContainerState, ContainerStatus, Pod, PodStatus, Terminated } from './pod.ts';

/** The kubelet's wait before the next restart. */
function crashBackoffMs(restarts: number): number {
  return Math.min(10_000 * 2 ** Math.max(0, restarts - 1), 300_000);
}

function ended(exitCode: number, previous: ContainerStatus | undefined, nowMs: number): Terminated {
  const finishedAt = timestamp(nowMs);
  const startedAt = previous?.state.running?.startedAt ?? finishedAt;
  return { exitCode, reason: exitCode === 0 ? 'Completed' : 'Error', startedAt, finishedAt };
}

function withState(
  { name, image }: Container,
  previous: ContainerStatus | undefined,
  state: ContainerState,
  ready: boolean = false,
): ContainerStatus {
  const { restartCount = 0, lastState = {} } = previous ?? {};
  const started = 'running' in state;
  // stern follows only a container that has an ID.
  const id = started && { containerID: `simulated://${name}-${restartCount}` };
  return { name, image, imageID: '', ...id, ready, started, restartCount, state, lastState };
}

/** When a crash-looping container is next restarted. */
export function restartDueMs(status: ContainerStatus | undefined): number | undefined {
  const crash = status?.state.waiting?.reason === 'CrashLoopBackOff' ? status.lastState.terminated : undefined;
  return status && crash && Date.parse(crash.finishedAt) + crashBackoffMs(status.restartCount);
}

function crashLoop(
  pod: Pod,
  container: Container,
  previous: ContainerStatus | undefined,
  nowMs: number,
): ContainerStatus {
  if (previous?.image === container.image && nowMs < (restartDueMs(previous) ?? 0)) return previous;
  const restartCount = (previous?.restartCount ?? 0) + 1;
  const { name, namespace, uid } = pod.metadata;
  const wait = `${crashBackoffMs(restartCount) / 1000}s`;
  const message = `back-off ${wait} restarting failed container=${container.name} pod=${name}_${namespace}(${uid})`;
  return {
    ...withState(container, previous, { waiting: { reason: 'CrashLoopBackOff', message } }),
    restartCount,
    lastState: { terminated: ended(1, previous, nowMs) },
  };
}

function nextContainerStatus(pod: Pod, container: Container, behaviour: Behaviour, nowMs: number): ContainerStatus {
  const previous = pod.status.containerStatuses?.find(({ name }) => name === container.name);
  const { restartPolicy } = pod.spec;
  const exit = (code: number): ContainerStatus =>
    withState(container, previous, { terminated: ended(code, previous, nowMs) });

  if (previous?.state.terminated) return previous;
  // A server stops cleanly. A task that is interrupted has not done its work.
  if (pod.metadata.deletionTimestamp) return exit(restartPolicy === 'Always' ? 0 : 143);
  if (behaviour === 'Fail') return restartPolicy === 'Never' ? exit(1) : crashLoop(pod, container, previous, nowMs);
  if (behaviour === 'NoImage') {
    const message = `Back-off pulling image "${container.image}"`;
    return withState(container, previous, { waiting: { reason: 'ImagePullBackOff', message } });
  }
  if (behaviour === 'Run' && restartPolicy !== 'Always' && previous?.state.running) return exit(0);
  const running = previous?.state.running ?? { startedAt: timestamp(nowMs) };
  return withState(container, previous, { running }, behaviour === 'Run' || previous?.ready === true);
}

function phaseOf(containers: ContainerStatus[]): NonNullable<PodStatus['phase']> {
  if (containers.every(({ state }) => state.terminated))
    return containers.every(({ state }) => state.terminated?.exitCode === 0) ? 'Succeeded' : 'Failed';
  return containers.some(({ state, restartCount }) => state.waiting && restartCount === 0) ? 'Pending' : 'Running';
}

function conditionsOf(pod: Pod, containers: ContainerStatus[], finished: boolean): Condition[] {
  const unready = containers.filter(({ ready }) => !ready).map(({ name }) => name);
  const cause = finished
    ? { reason: 'PodCompleted' }
    : { reason: 'ContainersNotReady', message: `containers with unready status: [${unready.join(' ')}]` };
  const readiness = unready.length === 0 ? { status: 'True' as const } : { status: 'False' as const, ...cause };
  const before = pod.status.conditions ?? [];
  const ours = stampConditions(
    [
      { type: 'Initialized', status: 'True' },
      { type: 'Ready', ...readiness },
      { type: 'ContainersReady', ...readiness },
    ],
    before,
  ).map((condition) => ({ ...condition, lastProbeTime: null }));
  return [...ours, ...before.filter(({ type }) => !ours.some((own) => own.type === type))];
}

/** Init containers have always succeeded already, and sidecars run as long as the pod. */
function initStatus(pod: Pod, container: Container, finished: boolean, nowMs: number): ContainerStatus {
  const previous = pod.status.initContainerStatuses?.find(({ name }) => name === container.name);
  const runs = container.restartPolicy === 'Always' && !finished;
  if (previous && (runs || previous.state.terminated)) return previous;
  const state = runs ? { running: { startedAt: timestamp(nowMs) } } : { terminated: ended(0, previous, nowMs) };
  return withState(container, previous, state, true);
}

/** The status that a kubelet would write next. Equal to the pod's own once there is nothing more to do. */
export function nextPodStatus(pod: Pod, behaviourOf: (container: Container) => Behaviour, nowMs: number): PodStatus {
  if (pod.status.phase === 'Succeeded' || pod.status.phase === 'Failed') return pod.status;
  const containers = pod.spec.containers.map((each) => nextContainerStatus(pod, each, behaviourOf(each), nowMs));
  const phase = phaseOf(containers);
  const finished = phase === 'Succeeded' || phase === 'Failed';
  return {
    ...pod.status,
    phase,
    startTime: pod.status.startTime ?? timestamp(nowMs),
    conditions: conditionsOf(pod, containers, finished),
    containerStatuses: containers,
    initContainerStatuses: pod.spec.initContainers?.map((each) => initStatus(pod, each, finished, nowMs)),
  };
}
