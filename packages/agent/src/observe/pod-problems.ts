// Why a pod is not ready, and whether that means that it is failing or only starting.
import { compareText, truncate } from '@skein/common';
import { getAt, type Condition, type KubeObject } from '@skein/kube';
import type { PodProblem } from '../inventory/observed.ts';

interface ContainerState {
  waiting?: { reason?: string; message?: string };
  running?: { startedAt?: string };
  terminated?: { reason?: string; exitCode?: number; startedAt?: string; finishedAt?: string };
}

interface ContainerStatus {
  name: string;
  ready?: boolean;
  restartCount?: number;
  state?: ContainerState;
  lastState?: ContainerState;
}

interface PodStatus {
  phase?: string;
  reason?: string;
  conditions?: Condition[];
  initContainerStatuses?: ContainerStatus[];
  containerStatuses?: ContainerStatus[];
}

const STARTING = ['ContainerCreating', 'PodInitializing'];
const CANNOT_START = [
  'ErrImagePull',
  'ImagePullBackOff',
  'InvalidImageName',
  'ErrImageNeverPull',
  'ImageInspectError',
  'RegistryUnavailable',
  'CreateContainerError',
  'RunContainerError',
];
/** A new pod often waits a moment for a node, a claim or a Secret. These reasons count only after {@link GRACE_MS}. */
const LACKS_SOMETHING = ['Unschedulable', 'CreateContainerConfigError', 'FailedMount'];
const GRACE_MS = 15_000;
/** The kubelet forgets a container's crashes once it has run for this long. */
const STEADY_MS = 600_000;

function statusOf(pod: KubeObject): PodStatus {
  return pod['status'] ?? {};
}

function containersOf(pod: KubeObject): ContainerStatus[] {
  const { initContainerStatuses = [], containerStatuses = [] } = statusOf(pod);
  return [...initContainerStatuses, ...containerStatuses];
}

/** From when a pod that still lacks something counts as failing. */
export function graceEndsMs({ metadata }: KubeObject): number {
  return Date.parse(metadata.creationTimestamp ?? '') + GRACE_MS;
}

/** The kubelet's message for a variable whose source is missing holds nothing but that object's name. */
function missingSource(message: string = ''): string | undefined {
  const [, kind, name] = /^(configmap|secret) "([-.a-z0-9]+)" not found$/.exec(message) ?? [];
  return name && `${kind === 'secret' ? 'Secret' : 'ConfigMap'} ${name}`;
}

function containerProblem(status: ContainerStatus): Omit<PodProblem, 'name'> | undefined {
  const { name: container, ready, restartCount: restarts = 0, state = {}, lastState = {} } = status;
  const { waiting, terminated } = state;
  if (ready || terminated?.exitCode === 0 || STARTING.includes(waiting?.reason ?? '')) return undefined;
  const reason =
    waiting?.reason ?? terminated?.reason ?? lastState.terminated?.reason ?? (terminated ? 'Error' : 'NotReady');
  const exitCode = (terminated ?? lastState.terminated)?.exitCode;
  return { container, reason, exitCode, restarts, missing: missingSource(waiting?.message) };
}

/** Why a pod is not ready. It gives reasons only, since a container's messages can hold anything that it printed. */
export function podProblem(pod: KubeObject): PodProblem | undefined {
  const { name, deletionTimestamp } = pod.metadata;
  const status = statusOf(pod);
  if (deletionTimestamp || status.phase === 'Succeeded') return undefined;
  const problems = containersOf(pod).flatMap((container) => containerProblem(container) ?? []);
  const worst = problems.find(({ reason }) => reason !== 'NotReady') ?? problems[0];
  if (worst) return { name, ...worst, reason: truncate(worst.reason, 128) };
  const unscheduled = status.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const reason = status.phase === 'Failed' ? (status.reason ?? 'Failed') : unscheduled?.reason;
  return reason ? { name, container: '', reason: truncate(reason, 128), restarts: 0 } : undefined;
}

/** Between back-offs a crashing container runs, or has just ended, so the kubelet's reason alone would come and go. */
function keepsCrashing({ restartCount = 0, state = {}, lastState = {} }: ContainerStatus, nowMs: number): boolean {
  if (state.waiting?.reason === 'CrashLoopBackOff') return true;
  const last = state.terminated ?? lastState.terminated;
  const [startMs, endMs] = [Date.parse(last?.startedAt ?? ''), Date.parse(last?.finishedAt ?? '')];
  const crashes = restartCount + Number(state.terminated !== undefined);
  return crashes >= 2 && !(endMs - startMs > STEADY_MS) && nowMs - endMs < STEADY_MS;
}

function isFailing(pod: KubeObject, { container, reason }: PodProblem, nowMs: number): boolean {
  // A pod that has ended, as by eviction, is replaced.
  if (statusOf(pod).phase === 'Failed') return false;
  if (CANNOT_START.includes(reason)) return true;
  if (LACKS_SOMETHING.includes(reason)) return graceEndsMs(pod) <= nowMs;
  // A Job's `backoffLimit` says how many crashes are too many.
  if (pod.metadata.ownerReferences?.some(({ kind }) => kind === 'Job')) return false;
  return containersOf(pod).some((each) => each.name === container && keepsCrashing(each, nowMs));
}

/** Whether a pod has had a node for a while, and has started nothing. A missing volume shows in no other way. */
export function isStuckCreating(pod: KubeObject, nowMs: number): boolean {
  const containers = containersOf(pod);
  return (
    !pod.metadata.deletionTimestamp &&
    graceEndsMs(pod) <= nowMs &&
    containers.length > 0 &&
    containers.every(({ state }) => STARTING.includes(state?.waiting?.reason ?? ''))
  );
}

export interface MountedObject {
  kind: 'ConfigMap' | 'Secret';
  name: string;
}

interface VolumeSource {
  configMap?: { name?: string; optional?: boolean };
  secret?: { name?: string; secretName?: string; optional?: boolean };
  projected?: { sources?: VolumeSource[] };
}

/** The ConfigMaps and Secrets without which a pod's volumes cannot be mounted. */
export function requiredMounts(pod: KubeObject): MountedObject[] {
  const volumes = (getAt(pod, '/spec/volumes') ?? []) as VolumeSource[];
  return volumes
    .flatMap((volume) => volume.projected?.sources ?? volume)
    .flatMap(({ configMap, secret }): MountedObject | [] => {
      const name = configMap?.name ?? secret?.secretName ?? secret?.name;
      return name && !(configMap ?? secret)?.optional ? { kind: configMap ? 'ConfigMap' : 'Secret', name } : [];
    });
}

export interface PodFacts {
  nowMs: number;
  isCurrent: (pod: KubeObject) => boolean;
  /** An object that the current pods mount, and that does not exist. */
  missingMount?: MountedObject | undefined;
}

/** The problems of up to three pods, in a stable order: failing pods first, and those that are merely not ready last. */
export function worstPods(pods: readonly KubeObject[], { nowMs, isCurrent, missingMount }: PodFacts): PodProblem[] {
  const problemOf = (pod: KubeObject): PodProblem | undefined => {
    if (!missingMount || !isCurrent(pod) || !isStuckCreating(pod, nowMs)) return podProblem(pod);
    const missing = `${missingMount.kind} ${missingMount.name}`;
    return { name: pod.metadata.name, container: '', reason: 'FailedMount', restarts: 0, missing };
  };
  const rank = ({ reason, failing }: PodProblem): number => (failing ? 0 : reason === 'NotReady' ? 2 : 1);
  return pods
    .flatMap((pod) => {
      const problem = problemOf(pod);
      return problem ? { ...problem, failing: isCurrent(pod) && isFailing(pod, problem, nowMs) } : [];
    })
    .sort((a, b) => rank(a) - rank(b) || compareText(a.name, b.name))
    .slice(0, 3);
}
