// Checks what a script or webhook answered, and gives it one form. Each function throws when the answer is unusable.
import { compareText, HEALTHS, objectKey, truncate } from '@skein/common';
import { canonicalJson, formatQuantity, isRecord, parseQuantity, type KubeObject } from '@skein/kube';
import type { Dependency, HealthResult, Replicas } from '../model/contract.ts';
import { fieldsOf, omitEmpty, textOf, type Fields } from '../model/fields.ts';
import { HEALTH_WORDS } from '../model/interpretation.ts';
import { toNodeClaim } from '../pods/node-claim.ts';

const MOST_DEPENDENCIES = 1000;

function unexpected(wanted: string, answer: unknown): Error {
  const got = answer === undefined || answer === null ? 'nothing' : Array.isArray(answer) ? 'a list' : typeof answer;
  return new Error(`it must answer with ${wanted}, not ${got}`);
}

/** A boolean, or `{health, message}` with one of {@link HEALTH_WORDS}. */
export function toHealth(answer: unknown): boolean | HealthResult {
  if (typeof answer === 'boolean') return answer;
  if (!isRecord(answer)) throw unexpected('a health and a message, or true or false', answer);
  const health = HEALTHS.find((each) => HEALTH_WORDS[each] === answer['health']);
  if (!health) throw new Error(`its health must be one of ${Object.values(HEALTH_WORDS).join(', ')}`);
  const message = textOf(answer['message']);
  return message && health !== 'Healthy' ? { health, message: truncate(message, 512) } : { health };
}

export function toObject(answer: unknown): KubeObject {
  if (!isRecord(answer)) throw unexpected('the object', answer);
  return answer as KubeObject;
}

export function toSameObject(answered: unknown, asked: KubeObject): KubeObject {
  const answer = toObject(answered);
  const identity = (object: Fields): string =>
    objectKey({ apiVersion: '', kind: '', ...object, metadata: { name: '', ...fieldsOf(object['metadata']) } });
  if (answer['apiVersion'] !== asked.apiVersion || identity(answer) !== identity(asked))
    throw new Error("it may not change the object's apiVersion, kind, namespace or name");
  return answer;
}

function toQuantities(resources: unknown): Fields | undefined {
  const entries = Object.entries(fieldsOf(resources));
  if (entries.length === 0) return undefined;
  return Object.fromEntries(entries.map(([name, quantity]) => [name, formatQuantity(parseQuantity(quantity))]));
}

export function toReplicas(count: unknown, requirements: unknown): Replicas {
  if (typeof count !== 'number') throw unexpected('a number of replicas', count);
  if (!(count >= 0 && count < 2 ** 31)) throw new Error(`${count} is not a number of replicas`);
  const replicas = Math.trunc(count);
  if (requirements === undefined || requirements === null) return { replicas };
  if (!isRecord(requirements)) throw unexpected('requirements or none', requirements);
  const { nodeClaim, resourceRequest, namespace, priorityClassName } = requirements;
  const replicaRequirements = omitEmpty({
    nodeClaim: isRecord(nodeClaim) && toNodeClaim(nodeClaim),
    resourceRequest: toQuantities(resourceRequest),
    namespace,
    priorityClassName,
  });
  return { replicas, replicaRequirements };
}

function toDependency(item: unknown, index: number): Dependency {
  const fields = fieldsOf(item);
  const [apiVersion, kind, namespace, name] = ['apiVersion', 'kind', 'namespace', 'name'].map((key) =>
    textOf(fields[key]),
  );
  const labelSelector = isRecord(fields['labelSelector']) ? fields['labelSelector'] : undefined;
  if (!apiVersion || !kind || !(name ?? labelSelector))
    throw new Error(`dependency ${index + 1} needs an apiVersion, a kind, and a name or labelSelector`);
  const optional = fields['optional'] === true || undefined;
  return { apiVersion, kind, ...omitEmpty({ namespace, name, labelSelector, optional }) };
}

/** The dependencies in an answer, without duplicates and in a stable order. */
export function toDependencies(answer: unknown): Dependency[] {
  if (answer === undefined || answer === null) return [];
  if (!Array.isArray(answer)) throw unexpected('a list', answer);
  if (answer.length > MOST_DEPENDENCIES) throw new Error(`it may name at most ${MOST_DEPENDENCIES} dependencies`);
  const keyed = answer.map(toDependency).map((item): [string, Dependency] => {
    const { apiVersion, kind, namespace = '', name = '', labelSelector, optional = '' } = item;
    return [[apiVersion, kind, namespace, name, canonicalJson(labelSelector), optional].join('\0'), item];
  });
  return [...new Map(keyed)].sort(([a], [b]) => compareText(a, b)).map(([, item]) => item);
}
