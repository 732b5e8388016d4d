// The last step of rendering under `sync.whenConfigChanges: Restart`. Each workload gets a list of the config that this
// very cluster is sent for it. A change to that config thus changes the workload's digest, so that its health, a stage's
// evidence and the status all wait for the restart. The agent makes the restart.
import {
  CAPABILITIES,
  CONFIG_DIGESTS,
  formatConfigDigests,
  groupKindOfKey,
  parseObjectKey,
  shortHash,
  type MemberCluster,
} from '@skein/common';
import { podDependencies } from '@skein/interpreter';
import { canonicalJson, getAt, parseJson, type KubeObject } from '@skein/kube';
import type { Digester } from '../../model/digester.ts';
import type { Fault } from '../../model/fault.ts';
import type { Member } from '../../model/member.ts';
import { memoize } from '../../model/memoize.ts';
import { keyBits } from '../../model/shard.ts';
import { findRendered, originsOf, type Rendered, type WorkContent, type Works } from '../../model/works.ts';

/** The kinds that roll their pods when their template changes. A Job or CronJob reads its config at each run. */
const ROLLING_KINDS = ['apps/Deployment', 'apps/StatefulSet', 'apps/DaemonSet'];

/** An agent that is away is judged by what it last said. */
export function oldAgentFault(member: Member | undefined, cluster: MemberCluster | undefined): Fault | undefined {
  const { agentVersion, agentCapabilities = agentVersion ? [] : undefined } = cluster?.status ?? {};
  if ((member?.capabilities ?? agentCapabilities)?.includes(CAPABILITIES.configRestarts) ?? true) return undefined;
  const message = 'its agent is too old for sync.whenConfigChanges, so it keeps its revision; upgrade the agent';
  return { reason: 'AgentTooOld', message };
}

/** The ConfigMaps and Secrets that a workload's pods read. Only the kubelet reads a pull secret, anew for each pull. */
const configUsedBy = memoize(({ json }: Rendered): { key: string; bits: string }[] => {
  const workload = parseJson<KubeObject>(json);
  const spec = { ...(getAt(workload, '/spec/template/spec') as object), imagePullSecrets: [] };
  return podDependencies({ spec }, workload.metadata.namespace)
    .filter(({ kind }) => kind === 'ConfigMap' || kind === 'Secret')
    .map(({ kind, namespace, name }) => `/${kind}/${namespace}/${name}`)
    .map((key) => ({ key, bits: keyBits(key) }));
});

const usersIn = memoize(({ manifests }: WorkContent): Rendered[] =>
  [...manifests.values()].filter(
    (each) => ROLLING_KINDS.includes(groupKindOfKey(each.source.key)) && configUsedBy(each).length > 0,
  ),
);

const dataDigests = new WeakMap<Rendered, string>();

/** It is keyed and covers the object's name, so nobody can test a guess at a Secret with an object of their own. */
function dataDigest(config: Rendered, digester: Digester): string {
  const known = dataDigests.get(config);
  if (known) return known;
  const { data, binaryData } = parseJson<KubeObject>(config.json);
  const digest = digester.digest(canonicalJson([config.source.key, data ?? {}, binaryData ?? {}])).slice(0, 16);
  dataDigests.set(config, digest);
  return digest;
}

function withList(workload: Rendered, config: Rendered[], digester: Digester): Rendered {
  const object = parseJson<KubeObject>(workload.json);
  const list = formatConfigDigests(
    config.map((each) => {
      const { kind, name } = parseObjectKey(each.source.key);
      return [`${kind}/${name}`, dataDigest(each, digester)] as const;
    }),
  );
  object.metadata.annotations = { ...object.metadata.annotations, [CONFIG_DIGESTS]: list };
  const json = canonicalJson(object);
  return { ...workload, json, digest: digester.digest(json), config };
}

/** By a Work that has lists: the Work without them, and the digests of the config that they were made from. */
const origins = new WeakMap<WorkContent, { plain: WorkContent; basis: string }>();
/** By a Work without lists: the last one that was made from it, which most clusters can share. */
const lastMade = new WeakMap<WorkContent, WorkContent>();

function listIn(plain: WorkContent, all: Works, before: WorkContent | undefined, digester: Digester): WorkContent {
  const users = usersIn(plain).map((workload) => ({
    workload,
    config: configUsedBy(workload).flatMap(({ key, bits }) => findRendered(all, key, bits) ?? []),
  }));
  if (users.length === 0) return plain;
  const versionOf = (each: Rendered): string => [each, ...originsOf(each)].map(({ digest }) => digest).join('');
  const basis = users.map(({ config }) => config.map(versionOf).join()).join(' ');
  const same = [before, lastMade.get(plain)].find((each) => {
    const origin = each && origins.get(each);
    return origin?.plain === plain && origin.basis === basis;
  });
  if (same) return same;
  const listed = users.map(({ workload, config }) => withList(workload, config, digester));
  const manifests = new Map(plain.manifests);
  for (const workload of listed) manifests.set(workload.source.key, workload);
  const made = { ...plain, manifests, digest: shortHash([plain, ...listed].map(({ digest }) => digest).join(), 24) };
  origins.set(made, { plain, basis });
  lastMade.set(plain, made);
  return made;
}

/** One cluster's Works, with the lists. `previous` is what it was last sent. */
export function withConfigDigests(works: Works, previous: Works, digester: Digester): Works {
  return new Map(
    works.entries().map(([bucket, work]) => [bucket, listIn(work, works, previous.get(bucket), digester)]),
  );
}

/** The Works as they were before {@link withConfigDigests}, for the next rendering to start from. */
export function withoutConfigDigests(works: Works): Works {
  return new Map(works.entries().map(([bucket, work]) => [bucket, origins.get(work)?.plain ?? work]));
}
