/**
 * Whether one resource version comes before another of the same server. The answer is false when either is missing or is
 * not a number, so that callers take the later arrival as the newer one.
 */
export function isOlder(version: string | undefined, than: string | undefined): boolean {
  if (!version || !than || !/^\d+$/.test(version + than)) return false;
  return version.length === than.length ? version < than : version.length < than.length;
}
