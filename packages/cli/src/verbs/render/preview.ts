import {
  CLUSTER_PLACEMENTS,
  describeObject,
  GROUP,
  groupKindOfKey,
  hasTenantRule,
  listSome,
  objectKey,
  PLACEMENTS,
  readHubInfo,
  type Placement,
} from '@skein/common';
import { reaches, whyNeverPlaced } from '@skein/hub';
import type { Interpreters } from '@skein/interpreter';
import { groupKindOf, groupOf, nameKey, type KubeObject } from '@skein/kube';
import { directReader, type Reader } from '../../fleet/reader.ts';
import {
  ifPermitted,
  noSuchCluster,
  readBindings,
  readMembers,
  readPlacement,
  readPlacements,
  readWorks,
} from '../../fleet/records.ts';
import { resolveTarget, type Target } from '../../fleet/target.ts';
import { allWorks } from '../../fleet/works.ts';
import type { Hub } from '../../shell/connection.ts';
import { invalid } from '../../shell/exit.ts';
import { warn } from '../../shell/output.ts';
import { HubContent } from './content.ts';
import { readOverlay } from './files.ts';
import { loadInterpreters } from './interpreter.ts';
import { readPins } from './pins.ts';
import { planPlacement, type Plan, type Recorded } from './plan.ts';

export interface PreviewOptions {
  filename?: string[];
  clusterName?: string;
  allNamespaces?: boolean;
}

export interface Previewed {
  key: string;
  recorded: Recorded;
  /** With the files laid over the hub. */
  plan: Plan;
  /** From the hub's objects alone. */
  planWithoutFiles: () => Promise<Plan | undefined>;
}

export interface Preview {
  placements: Previewed[];
  /** Whether the user asked about this object, and may read its type. */
  covers: (key: string) => boolean;
}

function isPlacement(object: KubeObject): object is Placement {
  return [PLACEMENTS, CLUSTER_PLACEMENTS].some((type) => groupKindOf(type) === groupKindOf(object));
}

/** The named placement; or those that can reach the named object, the files, or else the namespace. */
async function storedPlacements(
  reader: Reader,
  target: Target | undefined,
  namespace: string | undefined,
  files: readonly KubeObject[],
): Promise<Placement[]> {
  if (target?.type === 'placement') {
    const inFile = files.some((object) => isPlacement(object) && nameKey(object.metadata) === target.key);
    if (!inFile) return [await readPlacement(reader, target.key)];
  }
  const own =
    files.length > 0 && namespace ? files.map(({ metadata }) => metadata.namespace ?? namespace) : [namespace];
  const found = await Promise.all([...new Set(own)].map((each) => readPlacements(reader, { namespace: each })));
  return found.flat();
}

function warnOfUnplaced(files: readonly KubeObject[], placements: readonly Previewed[]): void {
  const unplaced = files
    .filter((object) => groupOf(object.apiVersion) !== GROUP && object.kind !== 'Namespace' && !whyNeverPlaced(object))
    .map(objectKey)
    .filter((key) => !placements.some(({ plan }) => plan.selected.includes(key)));
  if (unplaced.length > 0) warn(`no Placement selects ${listSome(unplaced.map(describeObject))}`);
}

/** Runs the hub's stages, from selection to overrides, on its objects and the user's files. Nothing is written. */
export async function preview(
  hub: Hub,
  interpreter: Interpreters,
  words: readonly string[],
  options: PreviewOptions,
): Promise<Preview> {
  const { client } = hub;
  const reader = directReader(client);
  const target = words.length > 0 ? await resolveTarget(hub, words) : undefined;
  if (target?.type === 'cluster') throw invalid(`name a cluster with --cluster-name ${target.name}`);
  const [{ objects: files, discovery }, members, info] = await Promise.all([
    readOverlay(hub, options.filename ?? []),
    readMembers(reader),
    readHubInfo(client).catch(ifPermitted),
  ]);
  const { clusterName } = options;
  if (clusterName && members && !members.some(({ metadata }) => metadata.name === clusterName))
    throw noSuchCluster(clusterName);

  const keyed = (placements: Placement[]): [string, Placement][] =>
    placements.map((each) => [nameKey(each.metadata), each]);
  const stored = new Map(
    keyed(await storedPlacements(reader, target, options.allNamespaces ? undefined : hub.namespace, files)),
  );
  await loadInterpreters(interpreter, client, files);
  const content = new HubContent(client);
  const planOf = (placement: Placement, recorded: Recorded, laid: readonly KubeObject[]): Promise<Plan> =>
    planPlacement(placement, members, recorded, {
      discovery,
      interpreter,
      precedence: hasTenantRule(info, 'precedence'),
      list: (type) => content.list(type, placement.metadata.namespace, laid),
    });

  const placements: Previewed[] = [];
  const hidden = new Set<string>();
  for (const [key, placement] of new Map([...stored, ...keyed(files.filter(isPlacement))])) {
    if (target?.type === 'placement' && target.key !== key) continue;
    if (target?.type === 'object' && !reaches(placement, { ...target.resource, metadata: target.at })) continue;
    const [bindings, works] = await Promise.all([readBindings(reader, key), readWorks(reader, key)]);
    const before = stored.get(key);
    const { history, unreadable } = await readPins(client, before);
    for (const each of unreadable) hidden.add(each);
    const recorded = { bindings, works: allWorks(works, bindings, before), stored: before, history };
    const plan = await planOf({ ...placement, spec: placement.spec ?? {}, status: before?.status }, recorded, files);
    placements.push({ key, recorded, plan, planWithoutFiles: async () => before && planOf(before, recorded, []) });
  }
  if (!target) warnOfUnplaced(files, placements);
  const kinds = [...content.unreadable].map((type) => type.slice(type.indexOf('/') + 1)).sort();
  if (kinds.length > 0) warn(`left out, since you may not list them: ${listSome(kinds)}`);
  const readable = (key: string): boolean =>
    !(content.unreadable.has(groupKindOfKey(key)) || hidden.has(key)) ||
    files.some((object) => objectKey(object) === key);
  return { placements, covers: (key) => (target?.type !== 'object' || target.key === key) && readable(key) };
}
