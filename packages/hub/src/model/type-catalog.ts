import type { Presence, ServedTypes } from '@skein/common';

/** The types that one cluster serves. */
export class TypeCatalog {
  readonly #versions: Map<string, string[]>;
  readonly #failedGroups: Set<string>;
  readonly #failed: boolean;

  constructor({
    types,
    failedGroups,
    failed,
  }: Pick<ServedTypes, 'failedGroups' | 'failed'> & { types: { groupKind: string; versions: string[] }[] }) {
    this.#versions = new Map(
      types.map(({ groupKind, versions }) => [groupKind, versions.slice(0, 16).map((version) => version.slice(0, 63))]),
    );
    this.#failedGroups = new Set(failedGroups);
    this.#failed = failed;
  }

  versions(groupKind: string): string[] {
    return this.#versions.get(groupKind) ?? [];
  }

  groupKindsOf(kind: string): string[] {
    return [...this.#versions.keys()].filter((groupKind) => groupKind.endsWith(`/${kind}`));
  }

  /** Whether every one of `wanted` versions is served. What failed discovery hides is unknown, never absent. */
  presence(groupKind: string, wanted: readonly string[]): Presence {
    const served = this.versions(groupKind);
    if (this.#failed) return 'Unknown';
    if (served.length > 0 && wanted.every((version) => served.includes(version))) return 'Present';
    if (this.#failedGroups.has(groupKind.slice(0, groupKind.indexOf('/')))) return 'Unknown';
    return served.length > 0 ? 'VersionNotServed' : 'NotPresent';
  }
}
