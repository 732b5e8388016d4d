import { isRecord } from '@skein/kube';

/** A field for which the member is to choose its own value. */
export interface LocalField {
  path: string;
  /** The field that its default follows from, where an override has changed that one. */
  from?: string | undefined;
}

/**
 * The fields of a manifest that the hub's API server filled in, as JSON Pointers. They stay in the manifest and its
 * digest, since the same content can be written by one person and filled in for another.
 */
export interface Filled {
  /** Nobody wrote these, and each cluster has its own default. They are not sent. */
  local?: LocalField[] | undefined;
  /** Nobody wrote these, and they are the same on every cluster that has them. */
  standard?: string[] | undefined;
  /** These look filled in, but someone may have written them. */
  unsure?: string[] | undefined;
}

/** As text, which is compact and can be compared. */
export function formatFilled({ local, standard, unsure }: Filled): string {
  return JSON.stringify({ local, standard, unsure }, (_, value: unknown) =>
    Array.isArray(value) && value.length === 0 ? undefined : value,
  );
}

const isPointer = (value: unknown): value is string => typeof value === 'string' && value.startsWith('/');

function isLocalField(value: unknown): value is LocalField {
  return isRecord(value) && isPointer(value['path']) && (value['from'] === undefined || isPointer(value['from']));
}

function listsIn(text: string): Record<string, unknown> {
  try {
    const lists: unknown = JSON.parse(text);
    return isRecord(lists) ? lists : {};
  } catch {
    return {};
  }
}

/** No digest covers the text. What cannot be read of it counts as written, and so is sent as it is. */
export function parseFilled(text: string | undefined): { local: LocalField[]; standard: string[]; unsure: string[] } {
  const lists = text ? listsIn(text) : {};
  const list = (name: keyof Filled): unknown[] => (Array.isArray(lists[name]) ? lists[name] : []);
  return {
    local: list('local').filter(isLocalField),
    standard: list('standard').filter(isPointer),
    unsure: list('unsure').filter(isPointer),
  };
}
