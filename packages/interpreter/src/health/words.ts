// The words in which operators report. Letter case and separators never matter, so `NotReady`, `NOT_READY` and
// `not ready` are the same two words.

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Longer text is a message, not a name or a state. */
const LONGEST = 128;

export function wordsOf(text: string): string[] {
  if (text.length > LONGEST) return [];
  return (text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
}

const NEGATIONS = wordSet('no not non without');

const FAILED = wordSet(`
  aborted broken canceled cancelled conflict conflicted crash crashed critical degraded denied err error errored errors
  exception fail failed failing failure failures fatal faulted forbidden invalid lost red refused rejected stalled
  unhealthy unrecoverable unsupported`);

const HEALTHY = wordSet(`
  accepted active admitted applied approved attached available bound complete completed compliant configured connected
  created current deployed done enabled established exists finished green healthy initialised initialized installed
  issued live normal ok online operational passed passing programmed provisioned published ready reconciled registered
  resolved running serving stable started succeeded success successful successfully synced synchronized up valid working`);

/** Besides these, any word that ends in "ing" and is in no other list. */
const BUSY = wordSet(`
  inprogress init new notready offline outofsync partial partially progress queued scheduled submitted unavailable
  unready warn yellow`);

const IDLE = wordSet('disabled halted hibernated inactive paused stopped suspended');

function affirms(words: readonly string[], list: ReadonlySet<string>): boolean {
  const at = words.findIndex((word) => list.has(word));
  return at >= 0 && !words.slice(0, at).some((word) => NEGATIONS.has(word));
}

/** Whether a reason or a condition's type names a failure, as `InstallFailed` does and `NoErrors` does not. */
export function namesFailure(text: string): boolean {
  const words = wordsOf(text);
  return affirms(words, FAILED) || words.join('').includes('deadlineexceeded');
}

export function namesSuccess(text: string): boolean {
  return affirms(wordsOf(text), HEALTHY);
}

export type Meaning = 'Failed' | 'Busy' | 'Idle' | 'Healthy';

/** What a phase or a state means, by the worst of its words. */
export function meaningOf(text: string): Meaning | undefined {
  if (namesFailure(text)) return 'Failed';
  const words = wordsOf(text).map((word, i, all) => (word === 'sync' && all[i - 1] === 'in' ? 'synced' : word));
  const isBusy = (word: string): boolean =>
    BUSY.has(word) || (word.endsWith('ing') && !HEALTHY.has(word) && !FAILED.has(word));
  if (words.some(isBusy)) return 'Busy';
  if (affirms(words, IDLE)) return 'Idle';
  if (affirms(words, HEALTHY)) return 'Healthy';
  return words.some((word) => HEALTHY.has(word) || word === 'found' || word === 'sync') ? 'Busy' : undefined;
}
