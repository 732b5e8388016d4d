import type { MessageInitShape } from '@bufbuild/protobuf';
import {
  formatSourceDigest,
  type HeldAssignment,
  type HubMessageSchema,
  type ManifestSchema,
  type WorkContentSchema,
} from '@skein/common';
import type { ChecksMessage } from '../model/checks.ts';
import type { WantedAssignment } from '../model/plan.ts';
import type { TargetSteps } from '../model/steps.ts';
import { findRendered, type Rendered, type WorkContent, type Works } from '../model/works.ts';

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
  readonly #takesDeltas: boolean;

  constructor(held: readonly HeldAssignment[], takesDeltas: boolean = false) {
    this.#takesDeltas = takesDeltas;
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
    if (sent?.digest === assignment.digest) {
      if (sent.workDigests.size > 0) sent.works = works;
      return;
    }
    const workDigests = new Set(assignment.workDigests);
    this.#sent.set(placement, { digest: assignment.digest, workDigests, works });
    const added = [...works.values()].filter(({ digest }) => !sent?.workDigests.has(digest));
    for (const work of added)
      yield { body: { case: 'work', value: { placement, ...this.#content(work, sent?.works, runOf) } } };
    const dropped = this.#takesDeltas && sent ? [...sent.workDigests.difference(workDigests)] : [];
    const isDelta = this.#takesDeltas && sent?.works && added.length + dropped.length < workDigests.size;
    const delta = isDelta && {
      baseDigest: sent.digest,
      workDigests: added.map(({ digest }) => digest),
      droppedWorkDigests: dropped,
    };
    yield { body: { case: 'assignment', value: { ...assignment, ...delta } } };
  }

  #content(work: WorkContent, held: Works | undefined, runOf: RunOf): MessageInitShape<typeof WorkContentSchema> {
    const before = held?.get(work.shard.bucket);
    const base = this.#takesDeltas && before && hasSameKeys(before, work) ? before : undefined;
    // The agent takes `run` only with a changed manifest.
    const manifests = [...work.manifests]
      .filter(([key, rendered]) => !isSame(base?.manifests.get(key), rendered))
      .map(([key, rendered]) => {
        const earlier = before ? before.manifests.get(key) : held && findRendered(held, key);
        return { key, ...toMessage(rendered, earlier), run: runOf(key) ?? '' };
      });
    return { digest: work.digest, baseDigest: base?.digest ?? '', manifests };
  }
}

function hasSameKeys({ manifests: a }: WorkContent, { manifests: b }: WorkContent): boolean {
  return a.size === b.size && a.keys().every((key) => b.has(key));
}

function sourceDigestOf({ source, dataSource }: Rendered): string {
  return formatSourceDigest(source.digest, dataSource);
}

function isSame(before: Rendered | undefined, now: Rendered): boolean {
  if (before === now) return true;
  return (
    before?.digest === now.digest && before.filled === now.filled && sourceDigestOf(before) === sourceDigestOf(now)
  );
}

/** Leaves out what the agent has of `before`. */
function toMessage(rendered: Rendered, before: Rendered | undefined): MessageInitShape<typeof ManifestSchema> {
  const { digest, json, filled = '' } = rendered;
  const same = before?.digest === digest;
  return {
    digest,
    sourceDigest: sourceDigestOf(rendered),
    json: same ? NO_BYTES : Buffer.from(json),
    filledJson: same && before.filled === filled ? '' : filled,
  };
}
