import { counted, objectKey } from '@skein/common';
import { isApiError } from '@skein/kube';
import { configToRestartFor, withConfigRestart } from '../fields/config-restarts.ts';
import { driftBetween } from '../fields/differences.ts';
import { withLiveIgnoredFields, type FieldPolicy } from '../fields/field-policy.ts';
import { MARKS, withMarks } from '../fields/marks.ts';
import { withLaterRestarts } from '../fields/restarts.ts';
import type { Owner, Entry } from '../inventory/model.ts';
import { accountOf, asOwner } from './accounts.ts';
import type { ApplyContext, StepOutcome } from './context.ts';
import { explainFailure, immutableFields } from './failure.ts';
import { sendUnfilled } from './filled.ts';
import { lastWritten, overwriteEdited } from './member-edits.ts';
import type { Resolved } from './resolve.ts';
import { createOnly, isMissingNamespace, isStale } from './write.ts';

/** Reports what applying the owner's manifest would do, and writes nothing. */
export async function dryRun(
  context: ApplyContext,
  entry: Entry,
  owner: Owner,
  { manifest, resource }: Resolved,
  fieldPolicy: FieldPolicy,
): Promise<StepOutcome> {
  const { client, hub, inventory } = asOwner(context, owner);
  const target = { client, resource, hub };
  const would = (message: string, drift?: object): StepOutcome => ({
    result: { state: 'DryRun', message: `dry run: ${message}`, ...drift },
    requeue: 'poll',
  });
  const marks = { hub, digest: owner.digest, adopted: false };
  const { filled } = owner;
  const live = await client.get(resource, manifest.metadata);
  try {
    if (!live) {
      await sendUnfilled({ manifest: withMarks(manifest, marks), filled }, (sent) => createOnly(target, sent, true));
      return would('it would be created');
    }
    const { uid = '', labels } = live.metadata;
    const previous = lastWritten(entry.record, owner, { uid, digest: undefined });
    const restarted = withLaterRestarts(withLiveIgnoredFields(manifest, live, fieldPolicy), live, previous, Date.now());
    const restarts = configToRestartFor({ manifest, live, previous }).length > 0;
    const sent = withMarks(withConfigRestart(restarted, { manifest, live }, restarts), marks);
    const write = { live, previous, ignoredFields: fieldPolicy.ignoredFields, entry };
    const { object: wanted, kept } = await sendUnfilled({ manifest: sent, filled, live }, (unfilled) =>
      overwriteEdited(target, { ...write, manifest: unfilled }, true),
    );
    const drift = driftBetween(wanted, live, { earlier: owner.result?.drift, owned: false });
    const fields = `${drift.driftTruncated ? 'more than ' : ''}${counted(drift.drift.length, 'field')}`;
    const change = drift.drift.length > 0 ? `${fields} would change` : 'nothing would change';
    const hubLabel = labels?.[MARKS.hub];
    if (hubLabel !== undefined && hubLabel !== hub)
      return would(`another Skein hub (${hubLabel}) owns it; ${change}`, drift);
    if ((hubLabel ?? labels?.[MARKS.releasedBy]) === hub) return would(change, drift);
    const policy = inventory.assignments.get(owner.placement)?.policy.sync.whenAlreadyExists;
    const adopts = policy === 'Adopt' || (policy === 'AdoptIfSame' && drift.drift.length === 0 && !kept);
    return would(`it exists and would ${adopts ? '' : 'not '}be adopted; if it is, ${change}`, drift);
  } catch (error) {
    if (isMissingNamespace(error)) return would('it would be created, with its namespace');
    if (!isApiError(error) || isStale(error)) throw error;
    const fields = immutableFields(error);
    if (fields) return would(`${fields.join(', ')} would change, and is immutable`);
    return would(`it would fail: ${explainFailure(objectKey(manifest), error, accountOf(context, owner)).message}`);
  }
}
