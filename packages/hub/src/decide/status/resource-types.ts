import { listSome, type Presence, type ResourceType } from '@skein/common';
import { groupKindOf, groupOf, versionOf, type Discovery } from '@skein/kube';
import type { Member } from '../../model/member.ts';
import type { Plan } from '../../model/plan.ts';

const CLUSTERS_LISTED = 1000;

type Status = NonNullable<ResourceType['status']>;

/** By `group/Kind`: the versions of each type that some placement selects or names. */
export function typesInUse(
  plans: readonly Plan[],
  discovery: Discovery,
  members: readonly Member[],
): Map<string, Set<string>> {
  const types = new Map<string, Set<string>>();
  const use = (groupKind: string, apiVersion?: string): void => {
    const versions = types.get(groupKind) ?? new Set<string>();
    types.set(groupKind, apiVersion ? versions.add(versionOf(apiVersion)) : versions);
  };
  for (const { selection, placement } of plans) {
    for (const [groupKind, apiVersion] of selection.types) use(groupKind, apiVersion);
    for (const { kind, apiVersion } of placement.spec.resources ?? []) {
      if (kind === undefined) continue;
      const onHub = apiVersion
        ? [`${groupOf(apiVersion)}/${kind}`]
        : discovery
            .preferred()
            .filter((type) => type.kind === kind)
            .map(groupKindOf);
      // A kind that the hub lacks may be known by name on a member.
      const found =
        onHub.length > 0 ? onHub : members.flatMap((member) => member.types?.groupKindsOf(kind) ?? []).slice(0, 1);
      for (const groupKind of found.length > 0 ? found : [`/${kind}`]) use(groupKind, apiVersion);
    }
  }
  return types;
}

/** As a CRD is named. The plural of a type that the hub lacks is a guess, as kubectl's would be. */
export function typeName(groupKind: string, discovery: Discovery): string {
  const [group, kind = ''] = groupKind.toLowerCase().split('/');
  const guess = kind.replace(/(s|x|z|ch|sh)$/, '$1e').replace(/([^aeiou])y$/, '$1ie');
  return [discovery.versions(groupKind)[0]?.plural ?? `${guess}s`, group].filter(Boolean).join('.');
}

function hubPresence(groupKind: string, wanted: string[], discovery: Discovery): Presence {
  const served = discovery.versions(groupKind).map(({ apiVersion }) => versionOf(apiVersion));
  if (served.length > 0 && wanted.every((version) => served.includes(version))) return 'Present';
  if (discovery.groupFailed(groupKind.split('/')[0] ?? '')) return 'Unknown';
  return served.length > 0 ? 'VersionNotServed' : 'NotPresent';
}

export function typeStatus(
  groupKind: string,
  wanted: ReadonlySet<string>,
  discovery: Discovery,
  members: readonly Member[],
  stored: Status | undefined,
): Status {
  const [group = '', kind = ''] = groupKind.split('/');
  const versions = [...wanted].sort();
  const published = new Map(stored?.clusters.map((entry) => [entry.name, entry]));
  const all = members.map(({ name, liveness, types }): Status['clusters'][number] => {
    const kept = liveness === 'Unheard' && !types ? published.get(name) : undefined;
    if (kept ?? (liveness === 'Silent' || !types)) return kept ?? { name, state: 'Unknown' };
    const served = types?.versions(groupKind) ?? [];
    return {
      name,
      state: types?.presence(groupKind, versions) ?? 'Unknown',
      versions: served.length > 0 ? served : undefined,
    };
  });
  const byState = Map.groupBy(all, ({ state }) => state);
  const problems = (['NotPresent', 'VersionNotServed', 'Unknown'] as const).filter((state) => byState.has(state));
  const listed = [...all.filter(({ state }) => state !== 'Present'), ...(byState.get('Present') ?? [])].slice(
    0,
    CLUSTERS_LISTED,
  );
  const summaries = problems.map(
    (state) => `${state}: ${listSome(byState.get(state)?.map(({ name }) => name) ?? [], 3)}`,
  );
  return {
    group,
    kind,
    versions,
    hub: hubPresence(groupKind, versions, discovery),
    overall:
      problems.length === 0
        ? 'PresentInAllClusters'
        : problems[0] === 'Unknown'
          ? 'Unknown'
          : 'NotPresentInAllClusters',
    summary: [`${byState.get('Present')?.length ?? 0}/${all.length}`, ...summaries].join('; '),
    clusters: listed.sort((a, b) => (a.name < b.name ? -1 : 1)),
    truncated: listed.length < all.length || undefined,
  };
}
