import {
  API_VERSION,
  describePlacement,
  objectKey,
  SkeinError,
  type MemberCluster,
  type Placement,
  type PlacementBinding,
  type Work,
} from '@skein/common';
import { applyChanges, dataSourceKey, withDataOf, type Change } from '@skein/hub';
import { preview, type PreviewInput } from '@skein/hub/preview';
import { canonicalJson, jsonEqual, nameKey, parseJson, type KubeObject } from '@skein/kube';
import { invalid } from '../../shell/exit.ts';
import { warn } from '../../shell/output.ts';

/** What the hub has recorded of a placement. */
export interface Recorded {
  bindings: PlacementBinding[];
  works: Work[];
  /** The placement as stored. Absent while it is only in a file. */
  stored: Placement | undefined;
  /** While something is pinned, if the user may read it. */
  history?: PreviewInput['history'];
}

/** A placement once it has rolled out. */
export interface Plan {
  clusters: string[];
  /** The keys of its objects. */
  selected: string[];
  /** By key. Empty for a cluster that is not chosen. Throws when an override or a hook fails there. */
  objectsOn: (cluster: string) => Map<string, KubeObject>;
}

function byKey(objects: readonly KubeObject[]): Map<string, KubeObject> {
  return new Map(objects.map((object) => [objectKey(object), object]));
}

/** Objects with the differences that a cluster's Works record. */
export function withDifferences(
  objects: readonly KubeObject[],
  works: readonly Work[],
  dataSources: readonly KubeObject[] = [],
): Map<string, KubeObject> {
  const [result, sources] = [byKey(objects), byKey(dataSources)];
  for (const { key, omit, dataFrom, patch = '[]' } of works.flatMap(({ spec }) => spec.differences ?? [])) {
    const object = result.get(key);
    const source = dataFrom && sources.get(dataSourceKey(key, dataFrom));
    if (omit) result.delete(key);
    else if (object)
      result.set(key, applyChanges(source ? withDataOf(object, source) : object, parseJson<Change[]>(patch)));
  }
  return result;
}

/** The fields whose change makes the hub divide replicas afresh. */
function divisionRules({ spec: { clusters, replicas } }: Placement): unknown[] {
  return [clusters?.prefer, replicas?.mode, replicas?.weights, replicas?.weightBy ?? 'Weights'];
}

/** The groups of `clusters.prefer`, by the names of the clusters that the hub found in them. */
function recordedGroups(groups: readonly unknown[], bindings: readonly PlacementBinding[]): { names: string[] }[] {
  return groups.map((_, index) => ({
    names: bindings
      .filter(({ status }) => status?.scheduling?.preference === index + 1)
      .map(({ spec }) => spec.clusterName),
  }));
}

/** A tenant cannot see clusters or their labels. What the hub last made of them stands in, while the spec leaves that valid. */
function withoutMembers(
  placement: Placement,
  { bindings, stored }: Recorded,
): Pick<PreviewInput, 'placement' | 'clusters'> & { recordedOverrides: boolean } {
  const { clusters: choice, overrides, replicas } = placement.spec;
  const who = describePlacement(nameKey(placement.metadata));
  const recordedOverrides =
    overrides?.some(
      (each) => each.clusters?.selector ?? /\$\{cluster\.(labels|annotations)\./.test(canonicalJson(each)),
    ) ?? false;
  const changed =
    !stored ||
    !jsonEqual(choice, stored.spec.clusters) ||
    (recordedOverrides &&
      (!jsonEqual(overrides, stored.spec.overrides) || overrides?.some(({ dataFrom }) => dataFrom)));
  if (changed || replicas?.weights?.some(({ clusters }) => clusters.selector)) {
    throw invalid(
      `this preview of ${who} depends on the clusters and their labels, and you may not list MemberClusters. Ask for that right, or apply it with sync.dryRun.`,
    );
  }
  if (recordedOverrides)
    warn(`you may not read clusters' labels, so ${who} is shown with its overrides as the hub last applied them`);
  const clusters = bindings
    .filter(({ spec }) => !spec.replacedBy && !spec.removal)
    .map(({ spec }) => ({
      apiVersion: API_VERSION,
      kind: 'MemberCluster',
      metadata: { name: spec.clusterName },
      spec: {},
    }));
  const spec = {
    ...placement.spec,
    clusters: choice?.prefer && { prefer: recordedGroups(choice.prefer, bindings) },
    overrides: recordedOverrides ? undefined : overrides,
  };
  return { placement: { ...placement, spec }, clusters, recordedOverrides };
}

export async function planPlacement(
  placement: Placement,
  members: readonly MemberCluster[] | undefined,
  recorded: Recorded,
  hub: Pick<PreviewInput, 'discovery' | 'interpreter' | 'precedence' | 'list'>,
): Promise<Plan> {
  const who = describePlacement(nameKey(placement.metadata));
  const { recordedOverrides, ...input } = members
    ? { placement, clusters: members, recordedOverrides: false }
    : withoutMembers(placement, recorded);
  const { schedule, selected, manifests, faults, guessed } = await preview({
    ...hub,
    ...input,
    history: recorded.history,
    bindings: recorded.bindings.map(({ spec }) => spec),
    room: {
      scheduling: new Map(recorded.bindings.map(({ spec, status }) => [spec.clusterName, status?.scheduling])),
      sharesHold: jsonEqual(divisionRules(placement), recorded.stored && divisionRules(recorded.stored)),
    },
  });
  if (guessed)
    warn(`${who} goes by clusters' room, and some have given no estimate yet, so the hub may place it otherwise`);
  for (const { reason, message } of faults) if (reason === 'TypeMissing') warn(`${who}: ${message}`);

  const objectsOn = (name: string): Map<string, KubeObject> => {
    const fault = faults.find(({ reason, cluster = name }) => reason !== 'TypeMissing' && cluster === name);
    if (fault) throw new SkeinError(fault.reason, `${who}${fault.cluster ? ` on ${name}` : ''}: ${fault.message}`);
    const works = recordedOverrides ? recorded.works.filter(({ spec }) => spec.clusterName === name) : [];
    return withDifferences(manifests.get(name) ?? [], works);
  };
  return { clusters: schedule.chosen, selected, objectsOn };
}
