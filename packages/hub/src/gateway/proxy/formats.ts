// The forms in which a client may ask for objects. All are answered in JSON, which a client that prefers protobuf reads too.
import { ApiError, type KubeObject, type ResourceRef } from '@skein/kube';
import type { Exchange } from './exchange.ts';

const META = 'meta.k8s.io/v1';
export const TABLE = 'application/json;as=Table;g=meta.k8s.io;v=v1';

/** An object, with its row of a Table where one was asked for. */
export interface Row {
  object: KubeObject;
  cells?: unknown[] | undefined;
}

/** A list or a Table, as the API server sends it. */
export interface Listed {
  metadata: { resourceVersion?: string; continue?: string; remainingItemCount?: number };
  columnDefinitions?: unknown[];
  items?: KubeObject[] | null;
  rows?: Row[] | null;
}

export function rowsOf({ rows, items }: Listed): Row[] {
  return rows ?? items?.map((object) => ({ object })) ?? [];
}

function metadataOf({ metadata }: KubeObject): object {
  return { apiVersion: META, kind: 'PartialObjectMetadata', metadata };
}

export class Format {
  readonly as: 'Object' | 'Table' | 'Metadata';
  /** The Table's columns, which are those of the hub's API server. */
  columns: unknown[] = [];
  readonly #type: ResourceRef;
  readonly #includeObject: string;

  constructor({ request, query }: Exchange, type: ResourceRef) {
    const offered = (request.headers.accept || '*/*').split(',').map((each) => each.replaceAll(' ', ''));
    const chosen = offered.find(
      (each) => /^(application\/(json|\*)|\*\/\*)(;|$)/.test(each) && !/;v=v1beta1/.test(each),
    );
    if (!chosen) {
      const message = `the proxy serves ${type.plural} only as application/json`;
      throw new ApiError({ code: 406, reason: 'NotAcceptable', message });
    }
    this.as = chosen.includes(';as=Table')
      ? 'Table'
      : chosen.includes(';as=PartialObjectMetadata')
        ? 'Metadata'
        : 'Object';
    this.#type = type;
    this.#includeObject = query.get('includeObject') ?? 'Metadata';
  }

  /** Whether it shows a row's cells and metadata alone, as `kubectl get` asks by default. */
  get isBareTable(): boolean {
    return this.as === 'Table' && this.#includeObject !== 'Object';
  }

  /** One element of a list. */
  element({ object, cells }: Row): object {
    const whole = { ...object, apiVersion: this.#type.apiVersion, kind: this.#type.kind };
    if (this.as !== 'Table') return this.as === 'Object' ? whole : metadataOf(object);
    return {
      // kubectl refuses a row that has more or fewer cells than there are columns.
      cells: this.columns.map((_, at) => cells?.[at] ?? (at === 0 && !cells ? object.metadata.name : '')),
      object: this.#includeObject === 'None' ? null : this.#includeObject === 'Object' ? whole : metadataOf(object),
    };
  }

  /** A list around elements that are JSON already. */
  list(metadata: Listed['metadata'], elements: readonly string[]): string {
    const type = {
      Object: { apiVersion: this.#type.apiVersion, kind: `${this.#type.kind}List` },
      Metadata: { apiVersion: META, kind: 'PartialObjectMetadataList' },
      Table: { apiVersion: META, kind: 'Table', columnDefinitions: this.columns },
    }[this.as];
    const frame = JSON.stringify({ ...type, metadata }).slice(0, -1);
    return `${frame},"${this.as === 'Table' ? 'rows' : 'items'}":[${elements.join()}]}`;
  }

  /** One object alone, as in the answer to a get or in a watch's event. */
  single(row: Row): object {
    if (this.as !== 'Table') return this.element(row);
    const metadata = { resourceVersion: row.object.metadata.resourceVersion };
    return { apiVersion: META, kind: 'Table', metadata, columnDefinitions: this.columns, rows: [this.element(row)] };
  }
}
