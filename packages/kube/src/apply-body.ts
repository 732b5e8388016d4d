import { stringifyJson } from './json.ts';

/** JSON leaves these bare. YAML refuses them, or takes them for line breaks. */
const UNSAFE_CHARACTER = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
const STRING_OR_KEY = /"[^"\\]*(?:\\.[^"\\]*)*":?/g;
/** YAML allows 1,024 characters in a key, unless a question mark announces it. */
const LONG_KEY = 1000;

/** The API server reads an apply as YAML. This is the object's JSON, changed where YAML would read it differently. */
export function toApplyBody(object: unknown): string {
  const text = stringifyJson(object).replaceAll(
    UNSAFE_CHARACTER,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  if (text.length <= LONG_KEY) return text;
  return text.replaceAll(STRING_OR_KEY, (token) =>
    token.length > LONG_KEY && token.endsWith(':') ? `? ${token}` : token,
  );
}
