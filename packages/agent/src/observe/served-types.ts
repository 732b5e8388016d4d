import { DiscoveryWatcher, groupKindOf, groupOf, Latest, Topic, versionOf } from '@skein/kube';
import type { Discovery, KubeClient, Log } from '@skein/kube';

export interface Served {
  types: { groupKind: string; versions: string[] }[];
  failedGroups: string[];
  failed: boolean;
}

function toServed(discovery: Discovery): Served {
  const types = discovery.preferred().map((resource) => {
    const groupKind = groupKindOf(resource);
    return { groupKind, versions: discovery.versions(groupKind).map(({ apiVersion }) => versionOf(apiVersion)) };
  });
  return { types, failedGroups: [...new Set(discovery.failed.map(groupOf))], failed: false };
}

/** What the member serves, for the applier and for the hub. */
export class ServedTypes {
  readonly served = new Latest<Served>();
  readonly changed = new Topic<{ before: Discovery | undefined; after: Discovery }>();
  readonly #watcher: DiscoveryWatcher;
  #discovery: Discovery | undefined;

  constructor(client: KubeClient, log: Log) {
    this.#watcher = new DiscoveryWatcher(client, {
      log,
      onChange: (after) => {
        const before = this.#discovery;
        this.#discovery = after;
        this.served.set(toServed(after));
        this.changed.emit({ before, after });
      },
      onError: (error) => {
        const working = error === undefined ? this.#discovery : undefined;
        this.served.set(working ? toServed(working) : { types: [], failedGroups: [], failed: true });
      },
    });
  }

  /** The last successful discovery. */
  get discovery(): Discovery | undefined {
    return this.#discovery;
  }

  refresh(): void {
    this.#watcher.refresh();
  }

  stop(): void {
    this.#watcher.stop();
  }
}
