import {
  compareText,
  describeObject,
  keyOfId,
  PLACEMENT_BINDINGS,
  WORKS,
  type MemberCluster,
  type Placement,
  type PlacementBinding,
  type Work,
} from '@skein/common';
import { dataSourceKey, reaches, whyNeverPlaced, withheldBy } from '@skein/hub';
import { nameKey, type KubeObject } from '@skein/kube';
import pLimit from 'p-limit';
import { invalid } from '../shell/exit.ts';
import { objectViews } from './object-view.ts';
import { bindingView, byName } from './placement-view.ts';
import type { Reader } from './reader.ts';
import {
  findRecordsOn,
  ifPermitted,
  ownerOf,
  readBindings,
  readCachedMembers,
  readPlacement,
  readPlacements,
  readWorks,
} from './records.ts';
import { placementsSelecting } from './selection.ts';
import { statusView } from './severity.ts';
import type { ObjectTarget } from './target.ts';
import type { BindingView, ObjectView, StatusView } from './views.ts';
import { allWorks } from './works.ts';

/** How many placements' records are read at once. */
const READS_AT_ONCE = 8;

/** A placement on one cluster, with all that the hub has recorded of it. */
export interface Copy {
  binding: PlacementBinding;
  view: BindingView;
  works: Work[];
  /** The cluster is known to be a hub, with members of its own. */
  isRegion: boolean;
}

export interface Placed {
  key: string;
  placement: Placement;
  copies: Copy[];
}

function assemble(
  placement: Placement,
  bindings: PlacementBinding[],
  works: Work[],
  members: MemberCluster[] | undefined,
): Placed {
  const [known, byCluster] = [byName(members), Map.groupBy(works, ({ spec }) => spec.clusterName)];
  const copies = bindings.map((binding) => ({
    binding,
    view: bindingView(binding, placement, known),
    works: byCluster.get(binding.spec.clusterName) ?? [],
    isRegion: known.get(binding.spec.clusterName)?.status?.leaves !== undefined,
  }));
  return { key: nameKey(placement.metadata), placement, copies };
}

/** With `cluster`, only the copy there. */
export async function readPlaced(reader: Reader, key: string, cluster?: string): Promise<Placed> {
  const [placement, bindings, works, members] = await Promise.all([
    readPlacement(reader, key),
    readBindings(reader, key, cluster),
    readWorks(reader, key, cluster),
    readCachedMembers(reader),
  ]);
  return assemble(placement, bindings, allWorks(works, bindings, placement), members);
}

/** The placement of each of one cluster's bindings, with only the copy there. */
export async function readPlacedOn(reader: Reader, member: MemberCluster): Promise<Placed[]> {
  const [bindings, stored] = await Promise.all([
    findRecordsOn<PlacementBinding>(reader, PLACEMENT_BINDINGS, member.metadata.name),
    findRecordsOn<Work>(reader, WORKS, member.metadata.name),
  ]);
  const works = Map.groupBy(stored, ownerOf);
  bindings.sort((a, b) => compareText(ownerOf(a), ownerOf(b)));
  return pLimit(READS_AT_ONCE).map(bindings, async (binding) => {
    const placement = await readPlacement(reader, ownerOf(binding));
    const own = works
      .get(ownerOf(binding))
      ?.filter(({ metadata }) => metadata.namespace === binding.metadata.namespace);
    return assemble(placement, [binding], allWorks(own ?? [], [binding], placement), [member]);
  });
}

export interface ObjectOwners {
  /** The hub's object. It is absent once deleted there, although members may still have it. */
  object: KubeObject | undefined;
  /** The placements that select it, have sent it as a dependency, or keep it on a cluster that needs it. */
  owners: Placed[];
  /** The keys of the other placements that could select the object. */
  others: string[];
  /** The user may not read cluster-scoped objects, so there may be more. */
  isTenant: boolean;
  /** The overrides that take data from objects with such a name, and the clusters that get this one's. */
  dataFor: { placement: string; index: number; clusters: string[] }[];
}

function clustersWithDataOf(works: readonly Work[], source: string): string[] {
  const using = works.filter(({ spec }) =>
    spec.differences?.some(({ key, dataFrom }) => dataFrom && dataSourceKey(key, dataFrom) === source),
  );
  return [...new Set(using.map(({ spec }) => spec.clusterName))].sort();
}

export async function readOwners(reader: Reader, { key, resource, at }: ObjectTarget): Promise<ObjectOwners> {
  const stub: KubeObject = { apiVersion: resource.apiVersion, kind: resource.kind, metadata: at };
  const [object, all, members] = await Promise.all([
    // Someone who may not read a Secret may still ask where it is.
    reader.get(resource, at).catch((error: unknown) => ifPermitted(error) ?? stub),
    readPlacements(reader, { namespace: at.namespace }, resource.namespaced),
    readCachedMembers(reader),
  ]);
  const placements = all.filter((placement) => reaches(placement, object ?? stub));
  const selecting = object && !whyNeverPlaced(object) ? await placementsSelecting(reader, placements, object) : [];
  const found: ObjectOwners = { object, owners: [], others: [], dataFor: [], isTenant: !members };
  const recorded = await pLimit(READS_AT_ONCE).map(placements, async (placement) => {
    const own = nameKey(placement.metadata);
    const [stored, bindings] = await Promise.all([readWorks(reader, own), readBindings(reader, own)]);
    return { own, placement, bindings, works: allWorks(stored, bindings, placement) };
  });
  for (const { own, placement, bindings, works } of recorded) {
    const sent = works.some(({ status }) => status?.manifests?.some((manifest) => keyOfId(manifest) === key));
    const inUse = bindings.filter((binding) => leftoverInUse(binding, key));
    const index = withheldBy(placement, key);
    if (sent || selecting.includes(placement)) found.owners.push(assemble(placement, bindings, works, members));
    else if (inUse.length > 0) found.owners.push(assemble(placement, inUse, works, members));
    else if (index === undefined) found.others.push(own);
    else found.dataFor.push({ placement: own, index, clusters: clustersWithDataOf(works, key) });
  }
  if (!object && found.owners.length === 0)
    throw invalid(`${describeObject(key)} does not exist on the hub: check its name, and -n`);
  return found;
}

/** The status of an object that is no longer placed, and that the cluster keeps because another object uses it. */
export function leftoverInUse({ status }: PlacementBinding, key: string): StatusView | undefined {
  const found = status?.failures?.find((failure) => failure.reason === 'Leftover' && keyOfId(failure) === key);
  return found && statusView(found.reason, found.message);
}

/** Whether an override, or a share of zero replicas, keeps the object from this cluster. */
export function isOmitted({ works }: Copy, key: string): boolean {
  return works.some(({ spec }) => spec.differences?.some((difference) => difference.key === key && difference.omit));
}

/** A row for each cluster that should have the object, also for one that has not reported it. */
export async function readObjectViews(reader: Reader, target: ObjectTarget): Promise<ObjectView[]> {
  const { owners } = await readOwners(reader, target);
  return owners.flatMap(({ key: placement, copies }) =>
    copies.flatMap((copy) => {
      const reported = objectViews(copy.works, copy.view, target.key);
      const kept = leftoverInUse(copy.binding, target.key);
      if (reported.length > 0 || (!kept && isOmitted(copy, target.key))) return reported;
      const { cluster, revision, lastContact, reason, severity, message } = copy.view;
      const shown = kept ?? (severity === 'good' ? statusView('Pending') : { reason, severity, message });
      const nothing = {
        state: kept ? 'Leftover' : 'Pending',
        health: 'Unknown',
        drift: [],
        driftTruncated: false,
        pods: [],
      };
      return [{ object: describeObject(target.key), cluster, placement, ...shown, revision, lastContact, ...nothing }];
    }),
  );
}
