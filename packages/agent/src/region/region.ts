import type { MessageInitShape } from '@bufbuild/protobuf';
import type { LeavesSchema, ManifestState, ObjectReportSchema, PodRequest } from '@skein/common';
import type { KubeObject, Latest, Topic } from '@skein/kube';

/** One write to the region's API server. Without `version`, the creation. */
export interface Write {
  uid: string;
  version?: string | undefined;
}

/** How one object does on the leaves. */
export interface LeafView extends Pick<MessageInitShape<typeof ObjectReportSchema>, 'pods' | 'drift'> {
  state: ManifestState;
  message: string;
  leaves: MessageInitShape<typeof LeavesSchema>;
  /** The region's object, with the status that goes with the rest. */
  object: KubeObject | undefined;
}

/** A leaf that would get a hook. */
export interface HookLeaf {
  name: string;
  /** It could run the hook now. */
  ready: boolean;
}

/**
 * The hub that an agent runs in, when that hub is a member of another. The agent writes to the hub's API server as to any
 * member's, and asks this what has become of each write on the hub's own members, the leaves.
 */
export interface Region {
  hubId: string;
  /** Its name as a member of the parent. */
  name: string;
  leaves: Latest<{ total: number; ready: number }>;
  /** Emits the key of an object for which `view` or `whyRemains` has another answer. */
  changed: Topic<string>;
  /** As of this write or later. `undefined` until that is known. */
  view(key: string, write: Write): LeafView | undefined;
  /** Why some leaf may still have the deleted object that had this UID, or `undefined` once none has. */
  whyRemains(key: string, uid: string | undefined): string | undefined;
  forget(key: string): void;
  /** Those that would get this hook, with the first to try first. `undefined` until that is known. */
  leavesFor(hook: KubeObject): HookLeaf[] | undefined;
  /** The manifest in a form that does the region's API server no harm, and from which leaves get the original. */
  storable(key: string, json: Uint8Array): Uint8Array;
  /** The IDs of the parent and of the hubs above it, none of which may become a member here. */
  setHubsAbove(hubIds: string[]): void;
  /** `placementOf` gives the parent's placement that has written the object with a key. */
  answerPods(call: {
    request: PodRequest;
    placementOf: (key: string) => string | undefined;
    signal: AbortSignal;
  }): Promise<AsyncIterable<Uint8Array | string>>;
}
