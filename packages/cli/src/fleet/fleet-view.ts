import { compareText, TAINTS, type MemberCluster, type Placement } from '@skein/common';
import { findCondition, nameKey } from '@skein/kube';
import { byName, placementView } from './placement-view.ts';
import type { Reader } from './reader.ts';
import { ownerOf, readMembers, readPlacements, readScopeBindings, type Scope } from './records.ts';
import { bySeverity, statusView } from './severity.ts';
import type { BindingView, FleetView, MemberView, PlacementView, StatusView } from './views.ts';

/** More copies than this are read from the API server's cache and not from etcd, and the page does not show them all. */
export const MANY_COPIES = 2000;

/** A cluster's own state, apart from what runs on it. */
export function memberStatus({ status }: MemberCluster): StatusView {
  const ready = findCondition(status?.conditions, 'Ready');
  if (ready?.status === 'True') return statusView('Ready');
  const joined = findCondition(status?.conditions, 'Joined')?.status === 'True';
  return { reason: joined ? 'ClusterUnreachable' : 'NotJoined', severity: 'unknown', message: ready?.message };
}

/** Why the cluster takes no changes, if it is frozen. A window that cannot be read needs someone to look. */
export function freezeStatus({ status }: MemberCluster): StatusView | undefined {
  const { status: holds, reason, message } = findCondition(status?.conditions, 'Frozen') ?? {};
  if (holds !== 'True') return undefined;
  return reason === 'InvalidWindow' ? { reason, severity: 'bad', message } : statusView('Frozen', message);
}

function marksOf({ spec }: MemberCluster): string[] {
  const tainted = (key: string): boolean => spec.taints?.some((taint) => taint.key === key) ?? false;
  if (spec.leaving) return ['Leaving'];
  if (tainted(TAINTS.drained)) return ['Drained'];
  return tainted(TAINTS.cordoned) ? ['Cordoned'] : [];
}

/** Without its MemberCluster, a cluster is known only by what its bindings say. */
function memberView(name: string, member: MemberCluster | undefined, bindings: readonly BindingView[]): MemberView {
  const silent = bindings.find(({ reason }) => reason === 'ClusterUnreachable');
  const status = member?.status;
  const freeze = member && freezeStatus(member);
  return {
    name,
    ...(member ? memberStatus(member) : statusView(silent ? 'ClusterUnreachable' : 'Ready')),
    labels: member?.metadata.labels ?? {},
    marks: [...(member ? marksOf(member) : []), ...(freeze ? [freeze.reason] : [])],
    placements: bindings.length,
    availablePlacements: bindings.filter(({ severity }) => severity === 'good').length,
    drifted: bindings.reduce((sum, { drifted }) => sum + drifted, 0),
    lastContact: member ? status?.lastContact : silent?.lastContact,
    kubernetesVersion: status?.kubernetesVersion,
    agentVersion: status?.agentVersion,
    nodes: status?.capacity?.nodes,
    orphans: status?.orphans?.total,
  };
}

/** The clusters, sorted with problems first. A problem of anything placed on a cluster counts as the cluster's. */
export function memberViews(
  members: readonly MemberCluster[] | undefined,
  placements: readonly PlacementView[],
): MemberView[] {
  const bindings = Map.groupBy(
    placements.flatMap(({ clusters }) => clusters),
    ({ cluster }) => cluster,
  );
  const known = byName(members);
  return [...(members ? known : bindings).keys()]
    .map((name) => {
      const own = bindings.get(name) ?? [];
      const view = memberView(name, known.get(name), own);
      return { view, worst: [view, ...own].sort(bySeverity)[0] ?? view };
    })
    .sort((a, b) => bySeverity(a.worst, b.worst) || compareText(a.view.name, b.view.name))
    .map(({ view }) => view);
}

export function memberWarnings(members: readonly MemberCluster[] | undefined): string[] {
  return members ? [] : ['You may not list MemberClusters, so only the clusters that these Placements use are shown.'];
}

export function copiesOf(placements: readonly Placement[]): number {
  return placements.reduce((all, { status }) => all + (status?.scheduledClusters ?? 0), 0);
}

/** `read` has what the caller has read already. */
export async function readFleet(
  reader: Reader,
  scope: Scope,
  read?: { placements: Placement[]; members: MemberCluster[] | undefined },
): Promise<FleetView> {
  const [placements, members] = await Promise.all([
    read?.placements ?? readPlacements(reader, scope),
    read ? read.members : readMembers(reader),
  ]);
  const bindings = await readScopeBindings(reader, scope, copiesOf(placements) > MANY_COPIES);
  const [owned, known] = [Map.groupBy(bindings, ownerOf), byName(members)];
  const views = placements
    .map((placement) => placementView(placement, owned.get(nameKey(placement.metadata)) ?? [], known))
    .sort((a, b) => bySeverity(a, b) || compareText(a.key, b.key));
  const warnings = memberWarnings(members);
  return { namespace: scope.namespace, clusters: memberViews(members, views), placements: views, warnings };
}
