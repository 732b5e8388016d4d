// A manifest's `source_digest` says which version of the hub's objects it was made from. Under `dataFrom` those are two.

/** The digest of the hub's object and, if its data is another's, the key and digest of that. */
export function formatSourceDigest(digest: string, dataSource?: { key: string; digest: string }): string {
  return dataSource ? `${digest} ${dataSource.key} ${dataSource.digest}` : digest;
}

/** False when two manifests were made from different versions of one hub object. Different data sources are not that. */
export function isSameVersion(sourceDigest: string, other: string): boolean {
  const [[digest, key, data], [otherDigest, otherKey, otherData]] = [sourceDigest.split(' '), other.split(' ')];
  return digest === otherDigest && (key !== otherKey || data === otherData);
}
