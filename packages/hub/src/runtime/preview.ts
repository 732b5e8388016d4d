import { randomBytes } from 'node:crypto';
import {
  groupKindOfKey,
  parseObjectKey,
  PLACEMENT_BINDINGS,
  type BindingSpec,
  type MemberCluster,
  type Placement,
  type ResourceSnapshot,
  type ShardReference,
} from '@skein/common';
import type { Interpreter } from '@skein/interpreter';
import {
  findCondition,
  groupKindOf,
  nameKey,
  parseJson,
  type Discovery,
  type KubeObject,
  type ServedResource,
} from '@skein/kube';
import { recordedAllotments, recordedEstimates, type RecordedRoom } from '../decide/capacity/recorded.ts';
import type { PlanInputs } from '../decide/plan/inputs.ts';
import { plan } from '../decide/plan/plan.ts';
import { KEEPS_LAST_GOOD } from '../decide/plan/targets.ts';
import { DependencyMemo } from '../decide/select/dependency-reader.ts';
import { hubManifest } from '../decide/select/hub-manifest.ts';
import { Digester } from '../model/digester.ts';
import type { Fault } from '../model/fault.ts';
import type { HookAnswers } from '../model/hooks.ts';
import { toManifest } from '../model/manifest.ts';
import { Member, type Members } from '../model/member.ts';
import type { ObjectSource } from '../model/object-source.ts';
import type { Plan } from '../model/plan.ts';
import { newRecord } from '../model/records.ts';
import type { Schedule } from '../model/schedule.ts';
import type { Shard } from '../model/shard.ts';
import { HOOKS } from '../model/timing.ts';
import type { Works } from '../model/works.ts';
import { HookCaller } from '../state/hook-caller.ts';

export interface PreviewInput {
  placement: Placement;
  clusters: readonly MemberCluster[];
  /** The placement's present bindings, which make choices sticky. */
  bindings: readonly BindingSpec[];
  /** What their status says of clusters' room. */
  room?: RecordedRoom;
  discovery: Discovery;
  interpreter: Interpreter;
  /** The hub has the tenant rule `precedence`. */
  precedence?: boolean;
  /** The objects of one type that the placement can reach. Called once for each type that it reads. */
  list: (type: ServedResource) => Promise<KubeObject[]>;
  /** While something is pinned: the placement's stored revisions. */
  history?: History | undefined;
}

export interface History {
  snapshots: readonly ResourceSnapshot[];
  readShard: (name: string) => Promise<{ object: KubeObject; divided: boolean; filled: string | undefined }[]>;
}

export interface Preview {
  /** The keys of the selected objects, dependencies included. */
  selected: string[];
  schedule: Schedule;
  /** The hub would go by an estimate of room that the preview lacks. */
  guessed: boolean;
  /** For each chosen cluster that can have them: its final manifests, once any rollout is over. */
  manifests: Map<string, KubeObject[]>;
  faults: (Fault & { cluster?: string })[];
}

/** With no agents to ask, a cluster counts as live unless its status says that it is not Ready. */
function membersOf(clusters: readonly MemberCluster[]): Members {
  const members = new Map(
    clusters.map(({ metadata: { name }, status }) => {
      const down = findCondition(status?.conditions, 'Ready')?.status === 'False';
      return [name, new Member(name, down ? 'Silent' : 'Live', 0)];
    }),
  );
  return { get: (name) => members.get(name), failingSinceMs: () => undefined };
}

function sourceOf(
  { discovery, interpreter }: PreviewInput,
  listed: ReadonlyMap<string, KubeObject[]>,
  digester: Digester,
): ObjectSource {
  const list = (groupKind: string, namespace: string | undefined): KubeObject[] =>
    (listed.get(groupKind) ?? []).filter(({ metadata }) => !namespace || metadata.namespace === namespace);
  const get = (groupKind: string, namespace: string | undefined, name: string): KubeObject | undefined =>
    list(groupKind, namespace).find(({ metadata }) => metadata.name === name);
  return {
    discovery,
    state: (type) => (listed.has(groupKindOf(type)) ? 'Known' : 'Pending'),
    list: (type, namespace) => list(groupKindOf(type), namespace),
    get: (type, namespace, name) => get(groupKindOf(type), namespace, name),
    find: (key) => get(groupKindOfKey(key), parseObjectKey(key).namespace, parseObjectKey(key).name),
    knownAbsent: () => true,
    manifest: (object) =>
      hubManifest(object, { digester, statusPaths: interpreter.statusPaths(groupKindOf(object)), schema: undefined }),
  };
}

/** A preview lacks the hub's key, so it cannot tell that a dependency has changed from a digest that the hub made. */
function withoutKeyedDigests(snapshot: ResourceSnapshot): ResourceSnapshot {
  const { hubObjects } = snapshot.spec;
  const unselected = hubObjects?.unselected?.filter(({ digest }) => digest === undefined);
  return { ...snapshot, spec: { ...snapshot.spec, hubObjects: hubObjects && { ...hubObjects, unselected } } };
}

/** The inputs of a placement that has its choice of clusters, and whose next revision goes out at once. */
function inputsOf(input: PreviewInput, listed: ReadonlyMap<string, KubeObject[]>, answers: HookAnswers): PlanInputs {
  const { placement, clusters, interpreter } = input;
  const digester = new Digester(randomBytes(32));
  const bindings = input.bindings.map(({ clusterName, withdrawn, removal, replacedBy, finishedElsewhere }) => {
    const spec = { clusterName, withdrawn, removal, replacedBy, finishedElsewhere };
    return [clusterName, { ...newRecord(PLACEMENT_BINDINGS, nameKey(placement.metadata), clusterName), spec }] as const;
  });
  const skipped = placement.status?.rejections?.filter(({ reason }) => reason === 'TypeMissing') ?? [];
  return {
    placement: {
      ...placement,
      metadata: { ...placement.metadata, deletionTimestamp: undefined },
      spec: {
        ...placement.spec,
        rollout: undefined,
        paused: false,
        sync: { ...placement.spec.sync, whenConfigChanges: 'Ignore' },
      },
    },
    nowMs: Date.now(),
    nonce: '0'.repeat(12),
    objects: sourceOf(input, listed, digester),
    clusters: new Map(clusters.map((cluster) => [cluster.metadata.name, thawed(cluster)])),
    stored: {
      snapshots: input.history?.snapshots.map(withoutKeyedDigests) ?? [],
      highestRevision: 0,
      bindings: new Map(bindings),
      works: [],
      runs: new Map(),
      shares: new Map(),
      capacity: recordedAllotments(input.room),
      references: new Map(),
    },
    hasRollout: () => false,
    members: membersOf(clusters),
    estimates: recordedEstimates(input.room),
    tenancy: { precedence: input.precedence },
    missingTypes: (cluster) => (skipped.some((each) => each.clusters.includes(cluster)) ? ['a selected type'] : []),
    shards: new Map(),
    answers,
    caughtUp: true,
    kinds: interpreter,
    digester,
    memo: new DependencyMemo(),
  };
}

/** A preview shows what a cluster is to get, whenever that may be. */
function thawed(cluster: MemberCluster): MemberCluster {
  return { ...cluster, spec: { ...cluster.spec, frozen: false, windows: [] } };
}

function toPreview({ selection, refusals = [], schedule, targets, capacity }: Plan): Preview {
  const chosen = [...targets.values()].filter(({ role }) => role === 'Chosen');
  // A refused division is the same fault on every cluster, so it is listed once.
  const isShared = ({ reason, key }: Fault): boolean => reason === 'DivisionRefused' && key !== undefined;
  const shared = new Set(chosen.flatMap(({ faults }) => faults.filter(isShared)));
  const own = chosen.flatMap(({ cluster, faults }) =>
    faults
      .filter((fault) => !isShared(fault))
      .map((fault) => ({ ...fault, message: fault.message.replace(KEEPS_LAST_GOOD, ''), cluster })),
  );
  const objectsIn = (works: Works): KubeObject[] =>
    works
      .values()
      .flatMap(({ manifests }) => manifests)
      .toArray()
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, { json }]) => parseJson<KubeObject>(json));
  return {
    selected: [...selection.objects.keys()].sort(),
    schedule,
    guessed: capacity?.guessed ?? false,
    manifests: new Map(
      chosen.flatMap(({ cluster, revision, works }) => (revision ? [[cluster, objectsIn(works)]] : [])),
    ),
    faults: [...selection.faults, ...refusals, ...shared, ...own],
  };
}

/** Calls `plan` as the placement controller does, and stores and sends nothing. */
export async function preview(input: PreviewInput): Promise<Preview> {
  const listed = new Map<string, KubeObject[]>();
  const hooks = new HookCaller(input.interpreter, () => {}, HOOKS.previewPatienceMs);
  const shards = new Map<string, Shard | undefined>();
  const inputs = { ...inputsOf(input, listed, hooks.answers), shards };
  const load = async ({ name, bucket }: ShardReference): Promise<void> => {
    const manifests = (await input.history?.readShard(name))?.map(({ object, divided, filled }) => ({
      ...toManifest(object, inputs.digester, divided),
      filled,
    }));
    shards.set(name, manifests && { name, bucket, manifests });
  };
  for (;;) {
    const { plan: decided, needs, typesRead = [] } = plan(inputs);
    if (decided) return toPreview(decided);
    const unlisted = typesRead.filter((type) => !listed.has(groupKindOf(type)));
    const lists = unlisted.map(async (type) => listed.set(groupKindOf(type), await input.list(type)));
    await Promise.all([...lists, ...(needs?.shards.map(load) ?? []), hooks.call(needs?.hooks ?? [])]);
  }
}
