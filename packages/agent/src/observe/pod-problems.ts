import { compareText, truncate } from '@skein/common';
import { groupKindOf, type Condition, type KubeObject, type LabelSelector } from '@skein/kube';
import type { PodProblem } from '../inventory/observed.ts';

interface ContainerState {
  waiting?: { reason?: string };
  running?: object;
  terminated?: { reason?: string; exitCode?: number };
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
/** Used in place of a selector when the object is itself a Pod. */
export const ITSELF = '.';

function selectorText({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  const tests = matchExpressions.map(({ key, operator, values = [] }) => {
    if (operator === 'Exists' || operator === 'DoesNotExist') return operator === 'Exists' ? key : `!${key}`;
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  });
  return [...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`), ...tests].join(',');
}

/** The label selector of a workload's pods, when its status shows some that are not ready. */
export function unreadySelector(object: KubeObject): string | undefined {
  const count = (name: string): number =>
    Number((object['status'] as Record<string, unknown> | undefined)?.[name] ?? 0);
  const selectorIf = (unready: boolean): string | undefined =>
    (unready && selectorText((object['spec'] as { selector?: LabelSelector }).selector ?? {})) || undefined;
  switch (groupKindOf(object)) {
    case 'apps/Deployment':
    case 'apps/ReplicaSet':
    case 'apps/StatefulSet':
      return selectorIf(count('readyReplicas') < count('replicas'));
    case 'apps/DaemonSet':
      return selectorIf(count('numberReady') < count('desiredNumberScheduled'));
    case 'batch/Job': {
      const completed = (object['status'] as { completionTime?: string } | undefined)?.completionTime;
      return selectorIf(!completed && (count('failed') > 0 || count('ready') < count('active')));
    }
    case '/Pod':
      return podProblem(object) ? ITSELF : undefined;
    default:
      return undefined;
  }
}

function containerProblem(status: ContainerStatus): Omit<PodProblem, 'name'> | undefined {
  const { name: container, ready, restartCount: restarts = 0, state = {}, lastState = {} } = status;
  const { waiting, terminated } = state;
  if (ready || terminated?.exitCode === 0 || STARTING.includes(waiting?.reason ?? '')) return undefined;
  const reason =
    waiting?.reason ?? terminated?.reason ?? lastState.terminated?.reason ?? (terminated ? 'Error' : 'NotReady');
  return { container, reason, exitCode: (terminated ?? lastState.terminated)?.exitCode, restarts };
}

/** Why a pod is not ready. It gives reasons only, since a container's messages can hold anything that it printed. */
export function podProblem(pod: KubeObject): PodProblem | undefined {
  const { name, deletionTimestamp } = pod.metadata;
  const status = (pod['status'] ?? {}) as PodStatus;
  if (deletionTimestamp || status.phase === 'Succeeded') return undefined;
  const containers = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  const problems = containers.flatMap((container) => containerProblem(container) ?? []);
  const worst = problems.find(({ reason }) => reason !== 'NotReady') ?? problems[0];
  if (worst) return { name, ...worst, reason: truncate(worst.reason, 128) };
  const unscheduled = status.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const reason = status.phase === 'Failed' ? (status.reason ?? 'Failed') : unscheduled?.reason;
  return reason ? { name, container: '', reason: truncate(reason, 128), restarts: 0 } : undefined;
}

/** The problems of up to three pods, in a stable order, with pods that are merely not ready last. */
export function worstPods(pods: readonly KubeObject[]): PodProblem[] {
  const mild = ({ reason }: PodProblem): number => Number(reason === 'NotReady');
  return pods
    .flatMap((pod) => podProblem(pod) ?? [])
    .sort((a, b) => mild(a) - mild(b) || compareText(a.name, b.name))
    .slice(0, 3);
}
