import { counted, objectKey } from '@skein/common';
import { isApiError } from '@skein/kube';
import { driftBetween } from '../fields/differences.ts';
import { withYielded, type Lens } from '../fields/lens.ts';
import { MARKS, withMarks } from '../fields/marks.ts';
import { withLaterRestarts } from '../fields/restarts.ts';
import type { Claim, Entry } from '../inventory/model.ts';
import type { ApplyContext, Verdict } from './context.ts';
import { explainFailure, immutableFields } from './failure.ts';
import { sendUnfilled } from './filled.ts';
import { lastWritten, overwriteEdited } from './member-edits.ts';
import type { Resolved } from './resolve.ts';
import { createOnly, isMissingNamespace, isStale } from './write.ts';

/** Says what applying the claim would do, and writes nothing. */
export async function dryRun(
  context: ApplyContext,
  entry: Entry,
  claim: Claim,
  { manifest, resource }: Resolved,
  lens: Lens,
): Promise<Verdict> {
  const { client, hub, inventory } = context;
  const target = { client, resource, hub };
  const would = (message: string, drift?: object): Verdict => ({
    result: { state: 'DryRun', message: `dry run: ${message}`, ...drift },
    again: 'poll',
  });
  const marks = { hub, digest: claim.digest, adopted: false };
  const { filled } = claim;
  const live = await client.get(resource, manifest.metadata);
  try {
    if (!live) {
      await sendUnfilled({ manifest: withMarks(manifest, marks), filled }, (sent) => createOnly(target, sent, true));
      return would('it would be created');
    }
    const { uid = '', labels } = live.metadata;
    const previous = lastWritten(entry.record, claim, { uid, digest: undefined });
    const sent = withMarks(withLaterRestarts(withYielded(manifest, live, lens), live, previous, Date.now()), marks);
    const write = { live, previous, yielded: lens.yielded, entry };
    const { object: wanted, kept } = await sendUnfilled({ manifest: sent, filled, live }, (unfilled) =>
      overwriteEdited(target, { ...write, manifest: unfilled }, true),
    );
    const drift = driftBetween(wanted, live, { earlier: claim.result?.drift, owned: false });
    const fields = `${drift.driftTruncated ? 'more than ' : ''}${counted(drift.drift.length, 'field')}`;
    const change = drift.drift.length > 0 ? `${fields} would change` : 'nothing would change';
    const owner = labels?.[MARKS.hub];
    if (owner !== undefined && owner !== hub) return would(`another Skein hub (${owner}) owns it; ${change}`, drift);
    if ((owner ?? labels?.[MARKS.releasedBy]) === hub) return would(change, drift);
    const policy = inventory.holdings.get(claim.placement)?.policy.sync.whenAlreadyExists;
    const adopts = policy === 'Adopt' || (policy === 'AdoptIfSame' && drift.drift.length === 0 && !kept);
    return would(`it exists and would ${adopts ? '' : 'not '}be adopted; if it is, ${change}`, drift);
  } catch (error) {
    if (isMissingNamespace(error)) return would('it would be created, with its namespace');
    if (!isApiError(error) || isStale(error)) throw error;
    const fields = immutableFields(error);
    if (fields) return would(`${fields.join(', ')} would change, and is immutable`);
    return would(`it would fail: ${explainFailure(objectKey(manifest), error).message}`);
  }
}
