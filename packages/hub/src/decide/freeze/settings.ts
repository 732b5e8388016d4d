// Some changes reach a cluster without a revision: its own labels and annotations, through overrides, and a placement's
// `sync`, `hooks` and retry. A frozen cluster keeps those that it had, so they are stored while it is or may be frozen.
import { ANNOTATIONS, shortHash, type Placement } from '@skein/common';
import { canonicalJson, parseJson, type ObjectMeta } from '@skein/kube';
import { memoize } from '../../model/memoize.ts';
import type { Entries } from '../../model/records.ts';

type Identity = Pick<ObjectMeta, 'name' | 'labels' | 'annotations'>;
type Values = Record<string, string>;

/** The placement and the cluster, as what the cluster is sent was made from them. */
export interface Settings {
  placement: Placement;
  identity: Identity;
}

/** Under a cluster's name. Clusters share the placement's part, which is under `/ID`. */
interface ClusterEntry {
  labels: Values;
  annotations: Values;
  id: string;
}

type PlacementEntry = Pick<Placement['spec'], 'sync' | 'hooks'> & { retry?: string | undefined };

export const placementEntry = memoize(({ metadata, spec: { sync, hooks } }: Placement): [id: string, json: string] => {
  const json = canonicalJson({ sync, hooks, retry: metadata.annotations?.[ANNOTATIONS.retry] });
  return [`/${shortHash(json)}`, json];
});

/** The values whose keys occur in the overrides, or with `occur` false the others. Only the first can change what is sent. */
function pick(values: Values | undefined, overridesJson: string, occur: boolean = true): Values {
  return Object.fromEntries(Object.entries(values ?? {}).filter(([key]) => overridesJson.includes(key) === occur));
}

export function settingsEntries({ placement, identity }: Settings, overridesJson: string): [string, string][] {
  const [id, json] = placementEntry(placement);
  const [labels, annotations] = [pick(identity.labels, overridesJson), pick(identity.annotations, overridesJson)];
  return [
    [id, json],
    [identity.name, canonicalJson({ labels, annotations, id })],
  ];
}

/** The present settings, with the stored ones in their place. `undefined` if none are stored for the cluster. */
export function withStored(now: Settings, entries: Entries, overridesJson: string): Settings | undefined {
  const own = parseJson<ClusterEntry | null>(entries.get(now.identity.name) ?? 'null');
  const json = own && entries.get(own.id);
  if (!own || !json) return undefined;
  const identity = {
    name: now.identity.name,
    labels: { ...pick(now.identity.labels, overridesJson, false), ...own.labels },
    annotations: { ...pick(now.identity.annotations, overridesJson, false), ...own.annotations },
  };
  if (own.id === placementEntry(now.placement)[0]) return { placement: now.placement, identity };
  const { sync, hooks, retry } = parseJson<PlacementEntry>(json);
  const { metadata, spec } = now.placement;
  const { [ANNOTATIONS.retry]: _, ...others } = metadata.annotations ?? {};
  const annotations = retry === undefined ? others : { ...others, [ANNOTATIONS.retry]: retry };
  const placement = { ...now.placement, metadata: { ...metadata, annotations }, spec: { ...spec, sync, hooks } };
  return { placement, identity };
}
