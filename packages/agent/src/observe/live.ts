import { ANNOTATIONS } from '@skein/common';
import { getAt, groupKindOf, setAt, stringifyJson, type KubeObject } from '@skein/kube';
import { configRestartOf } from '../fields/config-restarts.ts';
import { addedItems } from '../fields/field-paths.ts';
import { covers } from '../fields/field-set.ts';
import type { FieldPolicy } from '../fields/field-policy.ts';
import { MARKS } from '../fields/marks.ts';
import { contentOf, digestOf, ownedDigest, ownEntries } from '../fields/owned.ts';
import { restartsOf } from '../fields/restarts.ts';
import { ranToEnd } from '../fields/run-once.ts';
import type { Live } from '../inventory/observed.ts';
import { unreadyPods } from './unready-pods.ts';
import { unboundClass } from './volume-claims.ts';

/** Cuts a pointer at its first list, since one item of a list cannot be reported without the others. */
function outsideLists(object: KubeObject, pointer: string): string {
  for (let end = pointer.indexOf('/', 1); end > 0; end = pointer.indexOf('/', end + 1))
    if (Array.isArray(getAt(object, pointer.slice(0, end)))) return pointer.slice(0, end);
  return pointer;
}

export function observedJson(object: KubeObject, fieldPolicy: FieldPolicy): string {
  const part = { metadata: { generation: object.metadata.generation }, status: object['status'] };
  if (groupKindOf(object) !== '/Secret') {
    for (const pointer of [...fieldPolicy.statusPaths, ...fieldPolicy.ignoredFields].map((each) =>
      outsideLists(object, each),
    )) {
      const value = getAt(object, pointer);
      if (value !== undefined && getAt(part, pointer) === undefined) setAt(part, pointer, value);
    }
  }
  return stringifyJson(part);
}

export function summarize(object: KubeObject, fieldPolicy: FieldPolicy, recordedOwned: string | undefined): Live {
  const { uid = '', labels, annotations, deletionTimestamp, managedFields } = object.metadata;
  const entries = ownEntries(object);
  const owned = ownedDigest(object, fieldPolicy.ignoredFields);
  const ownsDigest = entries.some(({ fieldsV1 = {} }) =>
    covers(fieldsV1, object, ['metadata', 'annotations', MARKS.digest]),
  );
  return {
    uid,
    hub: labels?.[MARKS.hub],
    releasedBy: labels?.[MARKS.releasedBy],
    digest: ownsDigest || !managedFields ? annotations?.[MARKS.digest] : undefined,
    run: annotations?.[MARKS.run],
    adopted: annotations?.[MARKS.adopted] === 'true',
    held: annotations?.[ANNOTATIONS.hold] === 'true',
    terminating: deletionTimestamp !== undefined,
    finished: ranToEnd(object),
    plain: !managedFields || entries.some(({ operation }) => operation === 'Update'),
    owned,
    content: recordedOwned === undefined || owned === recordedOwned ? undefined : digestOf(contentOf(object)),
    added: addedItems(object),
    restarts: restartsOf(object),
    configRestart: configRestartOf(object),
    observed: observedJson(object, fieldPolicy),
    unready: unreadyPods(object),
    unboundClass: unboundClass(object),
  };
}

/** Whether the applier would decide the same for both. */
export function decidesAlike(a: Live, b: Live): boolean {
  return (['uid', 'hub', 'held', 'terminating', 'owned', 'content', 'added'] as const).every(
    (field) => a[field] === b[field],
  );
}
