import type { Placement } from '@skein/common';
import type { Dependency } from '@skein/interpreter';
import type { FleetAutoscaler } from './autoscaling.ts';
import type { ClusterOverride } from './cluster-override.ts';
import type { Fault } from './fault.ts';
import type { Manifest } from './manifest.ts';
import type { SelectedRelease } from './release.ts';
import type { Content } from './revision.ts';
import type { Shard } from './shard.ts';

/** What is known of one hub object, kept for as long as its content is the same. */
export interface Selected {
  /** The hub object's own content. */
  source: Manifest;
  /** Unset while a hook has not answered, and without `includeDependencies`. */
  dependencies?: Dependencies | undefined;
  /** Under Divide, once the interpreter has answered. */
  division?: { is: Divisible | undefined };
}

/** What a placement selects, at one moment. */
export interface Selection {
  /** The content of the next revision. */
  manifests: ReadonlyMap<string, Manifest>;
  /** The selected objects that are on the hub now. */
  objects: ReadonlyMap<string, Selected>;
  /** The selected Jobs that have `skein.dev/hook`. They are in neither map above. */
  hooks: Map<string, Manifest>;
  /** The objects that overrides may take data from, with nothing but their names and data. */
  dataSources: ReadonlyMap<string, Manifest>;
  /** The keys of the Secrets that were data sources until now, and that every cluster would get without being named. */
  formerSources: string[];
  release?: SelectedRelease | undefined;
  /** Objects whose shares follow the hub's count. */
  divided: Map<string, Divisible>;
  /** By the key of the divided workload that each scales. */
  autoscalers: Map<string, FleetAutoscaler>;
  /** By `group/Kind`: the API version of each type in `manifests`. */
  types: Map<string, string>;
  wholeNamespaces: Set<string>;
  /** Keys of objects that are referred to by name, whether or not they exist. */
  wanted: Set<string>;
  wantedByLabel: Dependency[];
  /** The overrides under which dependencies were followed. */
  variants: OverrideVariants;
  /** The sorted keys of the dependencies in `manifests` that only some clusters need. */
  clusterDependencies: string[];
  /** The keys of the objects that have a controller, and are in `manifests` only as dependencies. */
  ownedDependencies: Set<string>;
  faults: Fault[];
  /** A hook has yet to answer. */
  incomplete: boolean;
  /** Each `group/Kind` that it may want objects of, and cannot list. */
  unseenTypes: Set<string>;
  /** The namespaces of objects whose dependencies are not known, with `undefined` for those that have none. */
  unsureIn: Set<string | undefined>;
}

/** By digest: each list of overrides that some cluster has, or could get by a change of its labels. */
export type OverrideVariants = ReadonlyMap<string, readonly ClusterOverride[]>;

/** What an object refers to. */
export interface Dependencies {
  /** On any cluster. */
  any: Dependency[];
  /** On every cluster. */
  every: Dependency[];
}

/** An object whose replicas can be shared out. */
export interface Divisible {
  /** With a placeholder for the count, so that scaling makes no revision. */
  manifest: Manifest;
  replicas: number;
  /** Where the count is kept. */
  paths: string[];
  /** For a Job. */
  job?: { completions: number | undefined; indexed: boolean };
}

/** The revision that the hub's objects would make now. */
export interface Draft {
  /** As it was when the objects were selected. */
  placement: Placement;
  selection: Selection;
  shards: readonly Shard[];
  dataShards: readonly Shard[];
  content: Content;
  /** Above 0 when the overrides are past their limit. Dependencies were then not followed under them. */
  refusedOverrideKiB?: number;
  /** The keys that were watched for the sake of pins, with commas between them. */
  unselected?: string;
  /** When the first and the last change that no revision has yet were seen. */
  unrevised?: { firstAtMs: number; lastAtMs: number } | undefined;
}

/** What has happened since a draft was made. */
export interface DraftChanges {
  /** Anything may have changed. */
  all: boolean;
  /** The keys of objects that have changed. */
  edited: ReadonlySet<string>;
  /** Each `group/Kind` whose interpreter has changed. */
  reinterpreted: ReadonlySet<string>;
}
