// The engine on a real API server, with two scripted agents, and a namespace for each test.
import { afterAll, afterEach, beforeAll, beforeEach, expect } from '@jest/globals';
import {
  HUB_MANAGER,
  HUB_NAMESPACE,
  MEMBER_CLUSTERS,
  PLACEMENTS,
  type MemberCluster,
  type Placement,
} from '@skein/common';
import {
  Cache,
  DEPLOYMENTS,
  findCondition,
  loadEndpoint,
  NAMESPACES,
  silentLog,
  type KubeObject,
  type ResourceRef,
} from '@skein/kube';
import { eventually, startControlPlane, type ControlPlane } from '@skein/sandbox';
import { installCrd, wantedCrds, whenEstablished } from '../state/installation/crds.ts';
import { LaggingClient, ScriptedAgent } from './engine.fixture.ts';
import { Engine } from './engine.ts';
import type { LeaderOptions } from './leader.ts';

export const digestKey = Buffer.alloc(32, 1);
export const EAST = { names: ['east'] };

export let plane: ControlPlane;
export let client: LaggingClient;
export let engine: Engine;
export let east: ScriptedAgent;
export let west: ScriptedAgent;
export let namespace = '';
/** Called after the test. */
export const releases: (() => void)[] = [];
let clusters: Cache<MemberCluster>;

export function put(resource: ResourceRef, name: string, labels: object, rest: object = {}): Promise<KubeObject> {
  const { apiVersion, kind, namespaced } = resource;
  const metadata = { name, labels, ...(namespaced && { namespace }) };
  return plane.client.apply(resource, { apiVersion, kind, metadata, ...rest } as KubeObject, { force: true });
}

export function putWeb(team: string, image: string = 'web:1'): Promise<KubeObject> {
  const template = { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image }] } };
  return put(DEPLOYMENTS, 'web', { team }, { spec: { selector: { matchLabels: { app: 'web' } }, template } });
}

export function putPlacement(name: string, teams: string[], chosen: object, more: object = {}): Promise<KubeObject> {
  const resources = teams.map((team) => ({ kind: 'Deployment', labelSelector: { matchLabels: { team } } }));
  return put(PLACEMENTS, name, {}, { spec: { resources, clusters: chosen, ...more } });
}

export function labelEast(labels: object): Promise<KubeObject> {
  return put(MEMBER_CLUSTERS, 'east', labels, { spec: {} });
}

export function lag(plural: string): void {
  releases.push(client.lag(plural));
}

/** Holds these requests, or answers, until `release`. */
export function hold(method: string, plural: string): { reached: Promise<void>; release: () => void } {
  const [reached, gate] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const others = client.onTheWay;
  releases.push(gate.resolve);
  client.onTheWay = (...request) => {
    if (request.join() !== [method, plural].join()) return others?.(...request);
    reached.resolve();
    return gate.promise;
  };
  return { reached: reached.promise, release: gate.resolve };
}

export function holds(agent: ScriptedAgent, name: string): boolean {
  return (agent.claims.get(`${namespace}/${name}`)?.size ?? 0) > 0;
}

export function readyOf(name: string, expected: Record<string, unknown>): Promise<Placement | undefined> {
  return eventually(async () => {
    const placement = await plane.client.get<Placement>(PLACEMENTS, { namespace, name });
    const observedGeneration = placement?.metadata.generation;
    expect(findCondition(placement?.status?.conditions, 'Ready')).toMatchObject({ observedGeneration, ...expected });
    return placement;
  });
}

export async function lead(options: Partial<LeaderOptions> = {}): Promise<void> {
  const limits = {
    statusGraceMs: 60_000,
    shardGraceMs: 3_600_000,
    historyBytes: 2 ** 28,
    historyBytesPerPlacement: 2 ** 25,
  };
  engine = new Engine({
    client,
    log: silentLog,
    clusters,
    digestKey,
    hubId: 'hub',
    statusKinds: undefined,
    ...limits,
    ...options,
  });
  await engine.lead();
  [east, west] = [new ScriptedAgent(engine, 'east'), new ScriptedAgent(engine, 'west')];
}

/** Call it once, at the top of a spec. */
export function useEngine(): void {
  let tests = 0;
  beforeAll(async () => {
    plane = await startControlPlane({ admissionWebhooks: false, forHub: true });
    await put(NAMESPACES, HUB_NAMESPACE, {});
    for (const crd of wantedCrds()) await installCrd(plane.client, crd);
    for (const { metadata } of wantedCrds()) await whenEstablished(plane.client, metadata.name);
    for (const name of ['east', 'west']) await put(MEMBER_CLUSTERS, name, {}, { spec: {} });
    client = new LaggingClient(await loadEndpoint({ kubeconfig: plane.kubeconfig }), HUB_MANAGER);
    clusters = new Cache<MemberCluster>(client, MEMBER_CLUSTERS);
    await lead();
  }, 120_000);

  beforeEach(async () => {
    namespace = `test-${++tests}`;
    east.deleted.length = 0;
    await put(NAMESPACES, namespace, {});
  });

  afterEach(() => {
    for (const release of releases.splice(0)) release();
    client.beforeList.clear();
    client.onTheWay = undefined;
    east.stalled = west.stalled = false;
  });

  afterAll(async () => {
    await engine?.stop();
    clusters?.stop();
    client?.close();
    await plane?.stop();
  });
}
