import { groupKindOfKey } from '@skein/common';

const STAGES: readonly (readonly string[] | 'everything else')[] = [
  ['/Namespace', 'apiextensions.k8s.io/CustomResourceDefinition'],
  [
    'scheduling.k8s.io/PriorityClass',
    'storage.k8s.io/StorageClass',
    'networking.k8s.io/IngressClass',
    'node.k8s.io/RuntimeClass',
    'gateway.networking.k8s.io/GatewayClass',
    '/ResourceQuota',
    '/LimitRange',
    '/ServiceAccount',
    'rbac.authorization.k8s.io/ClusterRole',
    'rbac.authorization.k8s.io/Role',
  ],
  [
    'rbac.authorization.k8s.io/ClusterRoleBinding',
    'rbac.authorization.k8s.io/RoleBinding',
    'networking.k8s.io/NetworkPolicy',
    '/ConfigMap',
    '/Secret',
    '/PersistentVolume',
    '/PersistentVolumeClaim',
    '/Service',
  ],
  'everything else',
  [
    // A count is left to an autoscaler once that exists, and an autoscaler never raises a count of 0.
    'autoscaling/HorizontalPodAutoscaler',
    'apiregistration.k8s.io/APIService',
    'admissionregistration.k8s.io/MutatingWebhookConfiguration',
    'admissionregistration.k8s.io/ValidatingWebhookConfiguration',
    'admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding',
  ],
];

/** Lower stages are applied first and deleted last. */
export function stageOf(key: string): number {
  const groupKind = groupKindOfKey(key);
  const stage = STAGES.findIndex((kinds) => typeof kinds !== 'string' && kinds.includes(groupKind));
  return stage < 0 ? STAGES.indexOf('everything else') : stage;
}

/** A stage that makes no progress for this long stops holding up the next. */
const STALL_MS = 2000;

interface Line {
  /** Keys not yet tried, by stage. */
  untried: Set<string>[];
  parked: Set<string>;
  stall?: NodeJS.Timeout | undefined;
}

/** Holds an object back until those of earlier stages in the same change have been tried. Failure counts as tried. */
export class Order {
  readonly #wake: (key: string) => void;
  readonly #lines = new Map<string, Line>();
  readonly #places = new Map<string, { name: string; line: Line; stage: number }>();

  constructor(wake: (key: string) => void) {
    this.#wake = wake;
  }

  expect(key: string, placement: string, direction: 'apply' | 'remove'): void {
    this.tried(key);
    const name = `${direction} ${placement}`;
    const line = this.#lines.get(name) ?? { untried: STAGES.map(() => new Set<string>()), parked: new Set<string>() };
    const stage = direction === 'apply' ? stageOf(key) : STAGES.length - 1 - stageOf(key);
    line.untried[stage]?.add(key);
    this.#lines.set(name, line);
    this.#places.set(key, { name, line, stage });
  }

  /** Whether the object must wait for an earlier stage. If so, it is queued again when that stage has been tried. */
  mustWait(key: string): boolean {
    const place = this.#places.get(key);
    if (!place || place.line.untried.findIndex((keys) => keys.size > 0) >= place.stage) return false;
    const { line } = place;
    line.parked.add(key);
    line.stall ??= setTimeout(() => {
      line.stall = undefined;
      for (const stalled of line.untried.find((keys) => keys.size > 0) ?? []) this.tried(stalled);
    }, STALL_MS).unref();
    return true;
  }

  tried(key: string): void {
    const place = this.#places.get(key);
    if (!place) return;
    const { name, line, stage } = place;
    this.#places.delete(key);
    line.untried[stage]?.delete(key);
    line.stall?.refresh();
    if (line.untried[stage]?.size) return;
    clearTimeout(line.stall);
    line.stall = undefined;
    for (const parked of line.parked) this.#wake(parked);
    line.parked.clear();
    if (line.untried.every((keys) => keys.size === 0)) this.#lines.delete(name);
  }
}
