import type { ApiError } from '@skein/kube';
import type { Row } from './formats.ts';
import type { FieldTerm, LabelTerm } from './selectors.ts';

/** What a list or a watch asks for. */
export interface Selection {
  /** Empty for all. */
  namespace: string;
  labels: LabelTerm[];
  fields: FieldTerm[];
  cells: boolean;
  /** Beside the cells, only each object's metadata is used. A source may leave out the rest. */
  metadataOnly?: boolean;
}

/** `SYNCED` follows the objects that were there when a watch began. `version` differs whenever the object does. */
export type Change =
  | { type: 'SYNCED' }
  | (Row & { type: 'ADDED' | 'MODIFIED' | 'DELETED'; version: string; bytes?: number });

/** Where the objects of a type come from that the hub's API server does not have. */
export interface Source {
  /** The places to ask, such as clusters. */
  origins(selection: Selection): string[];
  /** Calls back when `origins` may have changed. Returns the function that stops that. */
  onOrigins(listener: () => void): () => void;
  /** Lists, and with `watch` goes on with the changes. It throws when the origin fails, and a watch may end at any time. */
  read(origin: string, selection: Selection, options: ReadOptions): AsyncIterable<Change>;
}

export interface ReadOptions {
  watch: boolean;
  signal: AbortSignal;
  /** How long the origin has to begin its answer. */
  patienceMs: number;
  /** Called when a region lacks the answer of one of its clusters. Default: the read fails. */
  onMissing?: (error: ApiError) => void;
}
