import { autoscalerLoad } from '@skein/interpreter';
import { getAt, parseJson, type KubeObject } from '@skein/kube';
import { NO_PART, type Part } from '../../model/autoscaling.ts';
import type { Liveness } from '../../model/member.ts';
import { memoize } from '../../model/memoize.ts';
import type { Target } from '../../model/plan.ts';
import { observedOf, type Report } from '../../model/report.ts';
import { inBucket, keyBits } from '../../model/shard.ts';
import { AUTOSCALING } from '../../model/timing.ts';
import { findRendered, type Rendered, type Works } from '../../model/works.ts';
import { healthOf } from '../health/object-health.ts';
import type { PlacementHealth } from '../health/placement-health.ts';
import { offeredAutoscalers } from '../render/bounds.ts';
import type { DivisionCluster } from '../render/division.ts';
import { BOUND_PATHS } from '../select/autoscaler-spec.ts';
import { clamp, type ScaledCluster, type ScalingInput } from './inputs.ts';

export interface CopyInput {
  name: string;
  /** The workload's key, and where it keeps its count. */
  key: string;
  replicasPath: string;
  /** Unset for a cluster that is no longer sent objects. */
  recipient: DivisionCluster | undefined;
  /** In the last plan. A new leader has none. */
  target: Target | undefined;
  isNewLeader: boolean;
  stored: Part | undefined;
  liveness: Liveness;
  placementHealth: PlacementHealth;
  hasLasted: ScalingInput['hasLasted'];
}

const NO_WORKS: Works = new Map();
const parsed = memoize(({ json }: Rendered) => parseJson<KubeObject>(json));

function countAt(object: unknown, path: string): number | undefined {
  const value = getAt(object, path);
  return Number.isSafeInteger(value) && (value as number) >= 0 ? (value as number) : undefined;
}

/** One cluster's copy of an autoscaled workload and its autoscaler: what it was sent, and what it reports. */
export class Copy {
  readonly name: string;
  /** The key of the autoscaler that the cluster's revision has for it. */
  readonly offered: string | undefined;
  /** Its last part, brought up to date by its reports. */
  readonly part: Part;
  readonly #input: CopyInput;
  readonly #sent: Works;
  readonly #report: Report | undefined;
  /** The count on the member, while an autoscaler there targets the workload. */
  readonly #count: number | undefined;

  constructor(input: CopyInput) {
    const { name, key, recipient, replicasPath } = input;
    this.name = name;
    this.#input = input;
    this.#sent = recipient?.previous ?? NO_WORKS;
    this.#report = this.#reportOf(key);
    this.#count = this.#report?.autoscaled ? countAt(this.#report.observed, replicasPath) : undefined;
    this.offered = this.#findOffered();
    this.part = this.#confirm(this.#follow(input.stored ?? this.#firstPart()));
  }

  /** Its pods and their load. */
  get load(): Pick<ScaledCluster, 'available' | 'need' | 'capped' | 'steady'> {
    const { autoscaler, replicas } = this.part;
    const report = this.#report;
    const isHealthy = report?.shared.healthCheck?.of === report && healthOf(report)?.health === 'Healthy';
    const counted = countAt(report?.observed, '/status/availableReplicas') ?? 0;
    const available = Math.min(replicas, isHealthy && this.#hasWorkload ? (this.#count ?? replicas) : counted);
    const sent = autoscaler === undefined ? undefined : findRendered(this.#sent, autoscaler);
    const observed = sent && observedOf(parsed(sent), this.#reportOf(sent.source.key));
    if (!observed) return { available, need: undefined, capped: false, steady: false };
    const { need, capped, measured } = autoscalerLoad(observed, available);
    return { available, need, capped, steady: available === replicas && measured === replicas };
  }

  /** Whether it cannot be counted on to take new bounds. */
  get isFixed(): boolean {
    const { liveness, hasLasted, name } = this.#input;
    const { pending, autoscaler } = this.part;
    if (liveness !== 'Live') return true;
    if (pending) return hasLasted(`pending ${name}`, AUTOSCALING.applyMs);
    return autoscaler !== undefined && this.#reportOf(autoscaler)?.state === 'Held';
  }

  /** The part to send, with or without the autoscaler. Any change to that is pending until it is reported. */
  send(next: Part): Part {
    const before = this.part;
    const autoscaler = next.max > 0 && next.replicas > 0 && this.#mayHaveAutoscaler ? this.offered : undefined;
    const isSame =
      autoscaler === before.autoscaler && (!autoscaler || (next.min === before.min && next.max === before.max));
    const { replicas, min, max, until, raised } = next;
    const pending = isSame ? before.pending : (autoscaler ?? before.autoscaler);
    const held = pending ? Math.max(before.held, max) : max;
    return { replicas, min, max, held, autoscaler, pending, until, raised };
  }

  /**
   * An autoscaler never scales a workload up from 0, and the agent leaves the count to it. So it follows the pods, and
   * is taken away again if someone on the member scales them to 0.
   */
  get #mayHaveAutoscaler(): boolean {
    const { key, name, placementHealth } = this.#input;
    if (this.#count === 0) return false;
    if (this.part.autoscaler || !findRendered(this.#sent, key)) return true;
    return !this.part.pending && this.#hasWorkload && placementHealth.hasShare(name, key);
  }

  /** Whether it has applied the workload as it was last sent. */
  get #hasWorkload(): boolean {
    const { key, target } = this.#input;
    return (
      this.#report?.state === 'Applied' && this.#report.digest === (target && findRendered(target.works, key)?.digest)
    );
  }

  /** Only a live cluster's reports say what holds now. */
  #reportOf(key: string): Report | undefined {
    const { liveness, placementHealth, name } = this.#input;
    return liveness === 'Live' ? placementHealth.report(name, key) : undefined;
  }

  #findOffered(): string | undefined {
    const { recipient, key, stored } = this.#input;
    const keys = recipient ? offeredAutoscalers(recipient, key) : [];
    return keys.find((each) => each === stored?.autoscaler) ?? keys[0];
  }

  /** A cluster starts from what it runs: a share, or a whole autoscaler under Duplicate or from an earlier release. */
  #firstPart(): Part {
    const { key, recipient, replicasPath } = this.#input;
    const workload = findRendered(this.#sent, key);
    const share = (recipient?.sentShare?.(key) ?? inBucket(this.#sent, keyBits(key))?.differences.get(key))?.replicas;
    const whole = workload && this.offered !== undefined ? findRendered(this.#sent, this.offered) : undefined;
    if (!workload || !whole) return share ? { replicas: share, min: share, max: share, held: share } : NO_PART;
    const [min = 1, max = min] = BOUND_PATHS.map((path) => countAt(parsed(whole), path));
    const replicas = share ?? countAt(parsed(workload), replicasPath) ?? min;
    return { replicas, min, max, held: Math.max(max, replicas), autoscaler: this.offered, pending: this.offered };
  }

  /** An agent is believed only up to what its cluster was allowed, so that it cannot take the others' pods. */
  #follow(part: Part): Part {
    const isScaled = (part.autoscaler ?? part.pending) !== undefined && (part.replicas > 0 || part.max > 0);
    return isScaled && this.#count ? { ...part, replicas: clamp(this.#count, 1, Math.max(1, part.held)) } : part;
  }

  #confirm(part: Part): Part {
    return part.pending && this.#obeys(part, part.pending) ? { ...part, held: part.max, pending: undefined } : part;
  }

  #obeys({ autoscaler, min, max }: Part, pending: string): boolean {
    const { name, liveness, recipient, target, isNewLeader, placementHealth, hasLasted } = this.#input;
    const report = this.#reportOf(pending);
    if (autoscaler) {
      const [seenMin, seenMax] = BOUND_PATHS.map((path) => countAt(report?.observed, path));
      return seenMin === min && seenMax === max && (this.#count ?? 0) <= max;
    }
    if (isNewLeader) return false;
    if (!recipient) return !target || placementHealth.isReleased(name);
    const isGone = !report && (!target?.assignment || placementHealth.hasAccepted(name, target.assignment.digest));
    // The agent notices a moment later that the count is the hub's again. If it does not, the autoscaler is another's.
    return (
      liveness === 'Live' && isGone && (!this.#report?.autoscaled || hasLasted(`gone ${name}`, AUTOSCALING.noticeMs))
    );
  }
}
