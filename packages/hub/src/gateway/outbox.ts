import type { MessageInitShape } from '@bufbuild/protobuf';
import { formatSourceDigest, type HeldAssignment, type HubMessageSchema, type ManifestSchema } from '@skein/common';
import type { ChecksMessage } from '../model/checks.ts';
import type { WantedAssignment } from '../model/plan.ts';
import type { TargetSteps } from '../model/steps.ts';
import { findRendered, type WorkContent, type Works } from '../model/works.ts';

export type HubMessageInit = MessageInitShape<typeof HubMessageSchema>;

/** Names the run of the Job or Pod with this key. */
type RunOf = (key: string) => string | undefined;

interface Sent {
  digest: string;
  workDigests: ReadonlySet<string>;
  /** Unknown for what the agent held when it connected. */
  works?: Works;
}

const NO_BYTES = new Uint8Array();

/** Remembers what one agent holds, so that it is sent only what it lacks. */
export class Outbox {
  readonly #sent: Map<string, Sent>;
  /** By placement: the digests of the hooks that this stream has carried last. */
  readonly #sentHooks = new Map<string, string[]>();
  /** By placement: the round of checks that this stream has asked for last. */
  readonly #sentRounds = new Map<string, string>();

  constructor(held: readonly HeldAssignment[]) {
    this.#sent = new Map(
      held.map(({ placement, digest, workDigests }) => [placement, { digest, workDigests: new Set(workDigests) }]),
    );
  }

  /**
   * For when the agent may lack what it was sent. Its next assignment is sent in full, unless its digest is `unless`.
   */
  distrust(placement: string, unless: string = ''): void {
    this.#sent.set(placement, { digest: unless, workDigests: new Set() });
  }

  forget(placement: string): void {
    this.#sent.delete(placement);
    this.#sentHooks.delete(placement);
    this.#sentRounds.delete(placement);
  }

  *checks(placement: string, wanted: ChecksMessage | undefined): Generator<HubMessageInit> {
    if (this.#sentRounds.get(placement) === wanted?.round) return;
    if (wanted) this.#sentRounds.set(placement, wanted.round);
    else this.#sentRounds.delete(placement);
    yield { body: { case: 'checks', value: wanted ?? { placement } } };
  }

  *hooks(placement: string, steps: TargetSteps | undefined): Generator<HubMessageInit> {
    const wanted = [steps?.message, steps?.test].filter((each) => each !== undefined);
    const sent = this.#sentHooks.get(placement);
    if (wanted.length === 0) this.#sentHooks.delete(placement);
    else
      this.#sentHooks.set(
        placement,
        wanted.map(({ digest }) => digest),
      );
    for (const value of wanted) if (!sent?.includes(value.digest)) yield { body: { case: 'hooks', value } };
  }

  lastSent(placement: string): string | undefined {
    return this.#sent.get(placement)?.digest;
  }

  /** The messages that take the agent to this assignment. Each is made only when it can be sent. */
  *messages(placement: string, assignment: WantedAssignment, works: Works, runOf: RunOf): Generator<HubMessageInit> {
    const sent = this.#sent.get(placement);
    const known = sent?.digest !== assignment.digest || sent.workDigests.size > 0;
    if (known)
      this.#sent.set(placement, { digest: assignment.digest, workDigests: new Set(assignment.workDigests), works });
    if (sent?.digest === assignment.digest) return;
    for (const work of works.values()) {
      if (!sent?.workDigests.has(work.digest))
        yield {
          body: { case: 'work', value: { placement, digest: work.digest, manifests: delta(work, sent?.works, runOf) } },
        };
    }
    yield { body: { case: 'assignment', value: assignment } };
  }
}

function delta(work: WorkContent, held: Works | undefined, runOf: RunOf): MessageInitShape<typeof ManifestSchema>[] {
  const sameBucket = held?.get(work.shard.bucket)?.manifests;
  return Array.from(work.manifests, ([key, { digest, json, source, dataSource, filled = '' }]) => {
    const before = sameBucket ? sameBucket.get(key) : held && findRendered(held, key);
    const same = before?.digest === digest;
    return {
      key,
      digest,
      sourceDigest: formatSourceDigest(source.digest, dataSource),
      json: same ? NO_BYTES : Buffer.from(json),
      filledJson: same && before.filled === filled ? '' : filled,
      run: runOf(key) ?? '',
    };
  });
}
