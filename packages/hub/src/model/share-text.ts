/** Longer texts seldom repeat, and would take long to compare. */
const LONGEST = 256;
/** Past this many texts, those that have not been asked for since the last time are forgotten. */
const MOST_TEXTS = 50_000;

let recent = new Map<string, string>();
let older = new Map<string, string>();

/** An equal text that is already in memory, if there is one. Keys, digests and reasons repeat in every cluster's reports. */
export function shareText(text: string): string {
  if (text.length > LONGEST) return text;
  const known = recent.get(text);
  if (known !== undefined) return known;
  const shared = older.get(text) ?? text;
  if (recent.size >= MOST_TEXTS) [older, recent] = [recent, new Map()];
  recent.set(shared, shared);
  return shared;
}

/** V8 shares the texts up to this length by itself, as it parses JSON. */
const SHARED_BY_PARSER = 10;

/** Shares each text in freshly parsed JSON, in place. Gives up, with false, on more than `levels` of nesting. */
export function shareTextsIn(parsed: object, levels: number): boolean {
  if (levels === 0) return false;
  const fields = parsed as Record<string, unknown>;
  for (const name of Array.isArray(parsed) ? parsed.keys() : Object.keys(parsed)) {
    const value = fields[name];
    if (typeof value === 'string' && value.length > SHARED_BY_PARSER) fields[name] = shareText(value);
    else if (typeof value === 'object' && value !== null && !shareTextsIn(value, levels - 1)) return false;
  }
  return true;
}
