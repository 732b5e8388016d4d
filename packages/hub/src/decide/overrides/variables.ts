// The variables that an override's strings may hold: ${cluster.name}, ${cluster.labels.KEY} and ${cluster.annotations.KEY}.
import { isRecord, ownField, parseJson } from '@skein/kube';
import type { ClusterIdentity } from '../../model/cluster-override.ts';

const VARIABLE = /\$(\$?)\{cluster\.([^{}]*)\}/g;
const PARTS = /^(?:name|(?<map>labels|annotations)\.(?<key>[^|:]+))(?<number>\|number)?(?::-(?<fallback>.*))?$/s;
const BRACE_IN_DEFAULT = /(?<!\$)\$\{cluster\.[^{}:]*:-[^{}]*\{/;
const NUMBER = /^-?(0|[1-9]\d{0,18})(\.\d{1,18})?$/;

/** An annotation can hold 256 KiB, and an override can name it thousands of times. */
const MAX_CHARACTERS = 1024 * 1024;

/** Fills in one cluster's variables. Each method throws if a variable is malformed, or the cluster has no value for it. */
export class ClusterVariables {
  readonly #cluster: ClusterIdentity;
  #filledCharacters = 0;

  constructor(cluster: ClusterIdentity) {
    this.#cluster = cluster;
  }

  /** In every key and string. A string that is one variable with `|number` becomes a number. */
  fillIn<T>(value: T): T {
    if (Array.isArray(value)) return value.map((item: unknown) => this.fillIn(item)) as T;
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.fillIn(item)])) as T;
    if (typeof value !== 'string') return value;
    const [, variable] = /^\$\{cluster\.([^{}]*)\}$/.exec(value) ?? [];
    if (variable === undefined) return this.text(value) as T;
    const { text, isNumber } = this.#valueOf(variable);
    return (isNumber ? parseJson(text) : text) as T;
  }

  text(value: string): string {
    if (BRACE_IN_DEFAULT.test(value)) throw new Error("a variable's default cannot hold braces or another variable");
    return value.replaceAll(VARIABLE, (whole, escaped: string, variable: string) =>
      escaped ? whole.slice(1) : this.#valueOf(variable).text,
    );
  }

  #valueOf(variable: string): { text: string; isNumber: boolean } {
    const whole = `\${cluster.${variable.slice(0, 400)}}`;
    const parts = PARTS.exec(variable)?.groups;
    if (!parts)
      throw new Error(
        `${whole} is not a variable; use \${cluster.name}, \${cluster.labels.KEY} or \${cluster.annotations.KEY}, and then |number or :-DEFAULT if you need them`,
      );
    const { map, key = '', number, fallback } = parts;
    const text = map ? (ownField(this.#cluster[map as 'labels' | 'annotations'], key) ?? fallback) : this.#cluster.name;
    if (text === undefined) throw new Error(`the cluster has no ${map?.slice(0, -1)} ${key.slice(0, 400)}`);
    this.#filledCharacters += text.length;
    if (this.#filledCharacters > MAX_CHARACTERS) throw new Error("the cluster's variables add up to more than 1 MiB");
    if (!number) return { text, isNumber: false };
    if (!NUMBER.test(text.trim()))
      throw new Error(`${whole} is ${JSON.stringify(text.slice(0, 40))}, which is not a number such as 3 or 0.5`);
    return { text: text.trim(), isNumber: true };
  }
}

/** Whether some values of its variables would turn `template` into `name`. */
export function couldGive(template: string, name: string): boolean {
  const [first = '', ...rest] = template.split(/\$\{cluster\.[^{}]*\}/);
  const last = rest.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first) || !name.endsWith(last)) return false;
  let end = first.length;
  for (const part of rest) {
    const at = name.indexOf(part, end);
    if (at < 0) return false;
    end = at + part.length;
  }
  return end <= name.length - last.length;
}
