import { isRecord } from '@skein/kube';

/** A field for which the member is to choose its own value. */
export interface LocalField {
  path: string;
  /** The field from which this default derives, if an override has changed that field. */
  from?: string | undefined;
}

/**
 * The fields of a manifest that the hub's API server filled in, as JSON Pointers. They stay in the manifest and its
 * digest, so that the digest does not depend on who wrote a field.
 */
export interface Filled {
  /** Defaults that differ between clusters. The agent does not apply them. */
  local?: LocalField[] | undefined;
  /** Defaults that are the same on every cluster that has the field. */
  standard?: string[] | undefined;
  /** Fields that look like defaults, but that someone may have written. */
  unsure?: string[] | undefined;
}

/** Formats the lists as text, which is compact and can be compared. */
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

/**
 * Parses the text leniently, since no digest covers it. A field whose entry cannot be read is applied like any other.
 */
export function parseFilled(text: string | undefined): { local: LocalField[]; standard: string[]; unsure: string[] } {
  const lists = text ? listsIn(text) : {};
  const list = (name: keyof Filled): unknown[] => (Array.isArray(lists[name]) ? lists[name] : []);
  return {
    local: list('local').filter(isLocalField),
    standard: list('standard').filter(isPointer),
    unsure: list('unsure').filter(isPointer),
  };
}
