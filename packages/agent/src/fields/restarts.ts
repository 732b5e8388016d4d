// `kubectl rollout restart` writes the time into a pod template, and any change there rolls the pods. To put the hub's
// earlier time back would roll them a second time, so the later restart wins.
import { cloneJson, getAt, isRecord, joinPointer, jsonEqual, setAt, splitPointer, type KubeObject } from '@skein/kube';
import { covers } from './field-set.ts';
import { counterpart } from './field-policy.ts';
import { ownEntries } from './owned.ts';

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

/** Calls `found` with each template's pointer to its restart time, set or not, and whether a list lies on the way. */
function eachTemplate(
  value: unknown,
  steps: string[],
  inList: boolean,
  found: (pointer: string, inList: boolean) => void,
): void {
  if (typeof value !== 'object' || value === null) return;
  if (isRecord(value) && isRecord(value['metadata']) && steps.length > 0)
    found(joinPointer([...steps, 'metadata', 'annotations', RESTARTED_AT]), inList);
  for (const step in value) {
    if (step === 'metadata' || (step === 'status' && steps.length === 0)) continue;
    steps.push(step);
    eachTemplate((value as Record<string, unknown>)[step], steps, inList || Array.isArray(value), found);
    steps.pop();
  }
}

/** The restart times of all the object's templates as one text, or `undefined` if it has none. */
export function restartsOf(object: KubeObject): string | undefined {
  const times: string[] = [];
  eachTemplate(object, [], false, (pointer) => {
    const time = getAt(object, pointer);
    if (typeof time === 'string') times.push(time);
  });
  return times.length > 0 ? times.join(' ') : undefined;
}

/** `written` is the hub's time in the manifest last written. */
function memberWins(hub: unknown, member: string, written: { time: unknown } | undefined, nowMs: number): boolean {
  if (member === hub || member === written?.time) return false;
  // The hub's time is unchanged since the last write, so the member's restart is the later one, whatever the clocks
  // say.
  if (written && (hub === undefined || hub === written.time)) return true;
  // A member's time in the future does not win, or it would block every restart from the hub until then.
  return typeof hub === 'string' && Date.parse(member) > Date.parse(hub) && Date.parse(member) <= nowMs;
}

/**
 * The manifest with the member's restarts where they are the later ones. `previous` is the manifest last written.
 * The write must be guarded by the resource version of `live`.
 */
export function withLaterRestarts(
  manifest: KubeObject,
  live: KubeObject,
  previous: KubeObject | undefined,
  nowMs: number,
): KubeObject {
  let result = manifest;
  eachTemplate(manifest, [], false, (pointer, inList) => {
    const timeIn = (object: KubeObject): unknown => getAt(object, counterpart(pointer, manifest, object) ?? pointer);
    const theirs = counterpart(pointer, manifest, live);
    const member = theirs === undefined ? undefined : getAt(live, theirs);
    if (typeof member !== 'string') return;
    if (!memberWins(getAt(manifest, pointer), member, previous && { time: timeIn(previous) }, nowMs)) return;
    // Leave the annotation out where possible, so that the member keeps managing it and its next restart is not drift.
    // Send it if it is in a list, which may be replaced whole, or if the agent manages it, since the apply would remove
    // it.
    const ours = ownEntries(live).some(({ fieldsV1 = {} }) => covers(fieldsV1, live, splitPointer(pointer)));
    if (result === manifest) result = cloneJson(manifest);
    setAt(result, pointer, inList || ours ? member : undefined);
    // Drop the annotations map if it is now empty. Applying an empty map would make the agent its manager.
    const annotations = pointer.slice(0, pointer.lastIndexOf('/'));
    if (jsonEqual(getAt(result, annotations), {})) setAt(result, annotations, undefined);
  });
  return result;
}
