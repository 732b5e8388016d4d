import { create } from '@bufbuild/protobuf';
import {
  objectKey,
  ObjectReportSchema,
  Receipt_Outcome,
  type Health,
  type MemberCluster,
  type Placement,
  type PlacementBinding,
} from '@skein/common';
import { Interpreters } from '@skein/interpreter';
import { CONFIG_MAPS, DEPLOYMENTS, Discovery, parseJson, SECRETS, type KubeObject } from '@skein/kube';
import { Digester } from '../../model/digester.ts';
import { toManifest } from '../../model/manifest.ts';
import { Member } from '../../model/member.ts';
import type { Plan } from '../../model/plan.ts';
import type { Draft } from '../../model/selection.ts';
import type { Shard } from '../../model/shard.ts';
import { PLANNING } from '../../model/timing.ts';
import { DependencyMemo } from '../select/dependency-reader.ts';
import type { PlanInputs, StoredRecords } from './inputs.ts';
import { plan } from './plan.ts';
import { shareEntries } from './sent-shares.ts';

export const digester = new Digester(Buffer.from('key'));
const kinds = new Interpreters();
const served = { verbs: ['get', 'list', 'watch', 'create'], subresources: [], singular: '', shortNames: [] };
const discovery = new Discovery(
  [CONFIG_MAPS, SECRETS, DEPLOYMENTS, { ...DEPLOYMENTS, apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs' }].map(
    (type) => ({
      ...type,
      ...served,
    }),
  ),
  [],
);
export const NAMES = ['east', 'north', 'west'];
export const WEB = 'apps/Deployment/shop/web';

export function web(image: string, replicas: number, uses: string): KubeObject {
  const template = { spec: { containers: [{ name: 'app', image, envFrom: [{ configMapRef: { name: uses } }] }] } };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace: 'shop', name: 'web' },
    spec: { replicas, template },
  };
}

/** A hub's store, a leader's memory and members that run whatever they are sent, all as plain data. */
export class World {
  placement: Placement;
  objects = [
    web('v1', 6, 'a'),
    ...['a', 'b'].map((name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'shop', name } })),
  ];
  nowMs = 1_000_000;
  last: Plan | undefined;
  draft: Draft | undefined;
  edited = new Set<string>();
  /** By cluster: how a stricter rule reads what the usual one does not find failed. */
  stricter: Record<string, Health | undefined> = {};
  /** Replaces the usual inputs of each plan. */
  more: Partial<PlanInputs> = {};
  readonly stored: StoredRecords = {
    snapshots: [],
    highestRevision: 0,
    bindings: new Map(),
    works: [],
    runs: new Map(),
    shares: new Map(),
    references: new Map(),
  };
  readonly shards = new Map<string, Shard>();
  readonly members = new Map(NAMES.map((name) => [name, new Member(name, 'Live', 0)]));

  constructor(spec: object) {
    const metadata = { namespace: 'shop', name: 'app', uid: 'uid', generation: 1 };
    this.placement = { metadata, spec: { resources: [{ kind: 'Deployment' }], ...spec } } as unknown as Placement;
  }

  inputs(more: Partial<PlanInputs> = {}): PlanInputs {
    const list = ({ kind }: { kind: string }): KubeObject[] => this.objects.filter((object) => object.kind === kind);
    return {
      placement: this.placement,
      nowMs: this.nowMs,
      nonce: String(this.nowMs).padStart(12, '0'),
      objects: {
        discovery,
        state: () => 'Known',
        list,
        get: (type, _, name) => list(type).find(({ metadata }) => metadata.name === name),
        find: (key) => this.objects.find((object) => objectKey(object) === key),
        knownAbsent: (key) => !this.objects.some((object) => objectKey(object) === key),
        manifest: (object) => toManifest(object, digester),
      },
      clusters: new Map(NAMES.map((name) => [name, { metadata: { name }, spec: {} } as MemberCluster])),
      stored: this.stored,
      hasRollout: () => false,
      others: { placement: () => undefined, plan: () => undefined, mayName: () => [] },
      members: { get: (name) => this.members.get(name), failingSinceMs: () => undefined },
      last: this.last,
      draft: this.draft,
      changes: { all: false, edited: this.edited, reinterpreted: new Set() },
      shards: this.shards,
      answers: new Map(),
      caughtUp: true,
      kinds,
      digester,
      memo: new DependencyMemo(),
      ...this.more,
      ...more,
    };
  }

  edit(object: KubeObject): void {
    this.objects = [object, ...this.objects.slice(1)];
    this.edited.add(WEB);
  }

  newLeader(): void {
    this.placement = {
      ...this.placement,
      status: { rollout: this.last?.rollout?.status, halt: this.last?.rollout?.halt },
    };
    this.last = this.draft = undefined;
  }

  /** Plans, stores, and lets each member run what it is sent. */
  step(): Plan {
    this.nowMs += PLANNING.settleMs;
    const { plan: next, draft } = plan(this.inputs());
    if (!next) throw new Error('no plan was made');
    Object.assign(this, { last: next, draft, edited: new Set() });
    if (next.revised && next.latest) this.stored.snapshots = [...this.stored.snapshots, next.latest];
    for (const [name, shard] of next.held.shards) this.shards.set(name, shard);
    this.stored.bindings = new Map(
      next.targets.entries().map(([name, { spec }]) => [name, { metadata: {}, spec } as PlacementBinding]),
    );
    this.stored.frozen = next.frozen;
    this.stored.once = next.steps?.once;
    this.stored.shares = shareEntries(next);
    this.stored.references = next.references.entries;
    for (const { cluster, works, assignment } of next.targets.values()) {
      const member = this.members.get(cluster)!;
      const { hooks } = member.reportsOf(next.key);
      member.forgetPlacement(next.key);
      if (assignment) member.assignments.set(next.key, assignment.digest);
      member.setHookProgress(next.key, false, hooks);
      const receipt = { assignmentDigest: assignment?.digest ?? '', outcome: Receipt_Outcome.ACCEPTED };
      member.reportsOf(next.key).receipt = { ...receipt, heldRevision: '', message: '' };
      for (const [key, { digest, json }] of works.values().flatMap(({ manifests }) => manifests)) {
        const report = member.take(create(ObjectReportSchema, { placement: next.key, key, digest, state: 'Applied' }))!;
        const usual = json.includes(`slow-on-${cluster}`) ? 'Progressing' : 'Healthy';
        const healthResult = { health: json.includes('broken') ? 'Unhealthy' : (this.stricter[cluster] ?? usual) };
        member.setHealthCheck(next.key, key, report, { of: report, kindVersion: 0, healthResult });
      }
    }
    return next;
  }

  settle(): Plan {
    for (let steps = 0; steps < 8; steps++) this.step();
    return this.step();
  }
}

/** By cluster, then by key. */
export function sent({ targets }: Plan): Record<string, Record<string, KubeObject>> {
  return Object.fromEntries(
    targets.values().map(({ cluster, works }) => {
      const manifests = works.values().flatMap((work) => work.manifests);
      return [cluster, Object.fromEntries(manifests.map(([key, { json }]) => [key, parseJson(json)]))];
    }),
  );
}
