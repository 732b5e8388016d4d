import type { CountRule, Health, ResourceSelector } from '@skein/common';
import type { KubeObject } from '@skein/kube';

export interface HealthResult {
  /** `Unhealthy` is how Skein's own objects spell failed. Hooks and `kubectl skein interpret` say `Failed`. */
  health: Health;
  /**
   * Why the object is not healthy. A change here rewrites Work status, so the message must not include running
   * counters.
   */
  message?: string;
  /**
   * Set, with the reason, when the object is idle by design. It then delays no rollout, and is no evidence that a
   * revision works.
   */
  resting?: string;
  /** The rule reads the clock, so its answer may change while the object does not. */
  changesWithTime?: boolean;
  /** Of a failure: its controller may keep retrying, and on one cluster kstatus would not call the object failed. */
  retried?: boolean;
  /** The rule that answered: `built-in`, `catalogue`, `general` or `ResourceInterpreter NAME`. */
  rule?: string;
  /** The field that decided, such as `status.conditions[Ready]`, where the rule can name one. */
  field?: string;
}

/** What an agent has found out about an object beyond its status. */
export interface MemberHints {
  /** A PersistentVolumeClaim is pending only because no pod uses it yet. */
  awaitsConsumer?: boolean;
  /** A pod of the workload's present spec that is not merely starting. `missing` is an object that it lacks. */
  failingPod?: { reason: string; container?: string | undefined; missing?: string | undefined } | undefined;
}

/** What an object would do on a cluster. */
export interface Activity {
  /** The object runs pods or has replicas, and is not merely stored. */
  isWorkload: boolean;
  /** Whether the object would be idle by design. `undefined` where only the cluster can tell. */
  wouldRest: boolean | undefined;
}

/** One cluster that should have an object, as an aggregation sees it. */
export interface MemberView {
  clusterName: string;
  /** What the cluster is meant to run, with overrides and its share. Absent while it waits for its first revision. */
  desired?: KubeObject | undefined;
  /** The member's object: `desired`, with the generation, status and ignored fields that the agent reported. */
  observed?: KubeObject | undefined;
  /** The cluster has applied the hub object's present content, and `observed` is from then or later. */
  current: boolean;
  /**
   * False once the cluster has been silent past the grace period. `observed` is then its last report, if there is one.
   */
  reachable: boolean;
  /** Why the hub object's present content cannot be applied there. */
  failure?: { reason: string; message: string } | undefined;
  /** The health of `observed`. */
  healthResult: HealthResult;
  autoscaled: boolean;
}

export interface Aggregation {
  /** The hub's object, with its present status. Never changed. */
  object: KubeObject;
  /** Sorted by name. Empty when no cluster matches. */
  members: MemberView[];
  /** Why `members` is not yet all that should have the object, such as a `count` that is not met. */
  incomplete?: string | undefined;
  mode: 'Aggregate' | 'Mirror';
  replicaCounts: 'Total' | 'Scaled';
  divided: boolean;
  /** For the autoscaler of a divided workload: the fleet's count, and what keeps that from following the load. */
  scaling?: { replicas: number; limit: { reason: string; message: string } | undefined } | undefined;
}

export interface Replicas {
  replicas: number;
  replicaRequirements?: unknown;
}

export interface Dependency {
  apiVersion: string;
  kind: string;
  namespace?: string | undefined;
  name?: string | undefined;
  labelSelector?: ResourceSelector['labelSelector'];
  /** The object works without it. */
  optional?: boolean | undefined;
}

/** What kinds mean. Arguments are never changed. A failing hook rejects with a SkeinError `InterpreterFailed`. */
export interface Interpreter {
  /** JSON Pointers to where a `group/Kind` keeps its status. Default `/status`. */
  statusPaths(groupKind: string): readonly string[];
  /** Whether answers for this `group/Kind` come from a script or webhook, and so may be slow or fail. */
  hasHooks(groupKind: string): boolean;
  /** False when no object of this `group/Kind` can have dependencies. */
  mayHaveDependencies(groupKind: string): boolean;
  /** The counts of replicas that a ResourceInterpreter declares for this `group/Kind`. */
  countRules(groupKind: string): readonly CountRule[] | undefined;
  /** A JSON Pointer to where a `group/Kind` that has replicas keeps their pod template. Default `/spec/template`. */
  podTemplatePath(groupKind: string): string;
  status(object: KubeObject): Promise<unknown>;
  health(object: KubeObject, hints?: MemberHints): Promise<HealthResult>;
  /** `present` is the copy that the cluster has now, with its status. */
  activity(object: KubeObject, present: KubeObject | undefined): Activity;
  /** The whole hub object as it should be. */
  aggregate(aggregation: Aggregation): Promise<KubeObject>;
  /** The object to write while `aggregate` fails: the same object, with no healthy condition left True. */
  withUnknownStatus(object: KubeObject): KubeObject;
  /** `undefined` for a kind that has no replicas. For a Job, its parallelism. */
  replicas(object: KubeObject): Promise<Replicas | undefined>;
  reviseReplicas(object: KubeObject, replicas: number): Promise<KubeObject>;
  dependencies(object: KubeObject): Promise<Dependency[]>;
  /** The last three operations, answered at once. For a kind without `hasHooks`, the answers are the same. */
  withoutHooks(object: KubeObject): {
    replicas(object: KubeObject): Replicas | undefined;
    reviseReplicas(object: KubeObject, replicas: number): KubeObject;
    dependencies(object: KubeObject): Dependency[];
  };
}

/** JSON Pointers from a CRD's `scale` subresource. */
export interface Scale {
  specReplicasPath: string;
  statusReplicasPath: string;
}

/** What a CRD says about its kind's status. */
export interface StatusShape {
  /** Without one, writing status raises the generation. */
  subresource: boolean;
  /** The schema takes a status that holds nothing but conditions of Skein's own. */
  openConditions: boolean;
  /** The fields that the schema declares in the status. Unset if it declares none and takes any. */
  fields?: readonly string[] | undefined;
}

/** One cluster as hooks see it. */
export interface StatusItem {
  clusterName: string;
  status?: unknown;
  applied?: boolean | undefined;
  appliedMessage?: string | undefined;
  health?: 'Healthy' | 'Unhealthy' | 'Unknown' | undefined;
}
