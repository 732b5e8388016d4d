import { describeObject, parseObjectKey, SkeinError } from '@skein/common';
import type { ClusterOverride } from '../../model/cluster-override.ts';
import { dataSourceKey } from '../../model/data-source.ts';
import type { Manifest } from '../../model/manifest.ts';
import { memoize } from '../../model/memoize.ts';

type DataSources = ReadonlyMap<string, Manifest>;

const byName = memoize((sources: DataSources) => Map.groupBy(sources.values(), ({ key }) => parseObjectKey(key).name));

/** The digests of the sources that one cluster's overrides may read. No other source concerns that cluster. */
export function sourceDigests(sources: DataSources, overrides: readonly ClusterOverride[]): string[] {
  return overrides
    .flatMap(({ dataFrom }) => (dataFrom && byName(sources).get(dataFrom.name)) ?? [])
    .map(({ digest }) => digest);
}

/** Where an object's data is from, under the overrides that apply to it. Throws `OverrideFailed` if that is missing. */
export function dataSourceOf(
  sources: DataSources,
  key: string,
  overrides: readonly ClusterOverride[],
): Manifest | undefined {
  const { index, dataFrom } = overrides.findLast((each) => each.dataFrom) ?? {};
  if (!dataFrom || overrides.some(({ omit }) => omit)) return undefined;
  const source = sources.get(dataSourceKey(key, dataFrom.name));
  if (source) return source;
  const wanted = describeObject(dataSourceKey(key, dataFrom.name.slice(0, 253)));
  const message = `overrides[${index}] cannot be applied to ${describeObject(key)}: its data is to come from ${wanted}, which the revision lacks; create that on the hub`;
  throw new SkeinError('OverrideFailed', message);
}
