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

export function parseFilled(text: string | undefined): { [List in keyof Filled]-?: NonNullable<Filled[List]> } {
  const { local = [], standard = [], unsure = [] } = JSON.parse(text || '{}') as Filled;
  return { local, standard, unsure };
}
