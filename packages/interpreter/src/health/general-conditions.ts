// What one condition says about an object's health, under the general rule.
import type { KubeObject } from '@skein/kube';
import { describeCondition } from '../builtin/generic.ts';
import { isAbnormal } from '../model/conditions.ts';
import type { HealthResult } from '../model/contract.ts';
import { hasObserved } from '../model/generation.ts';
import { UNOBSERVED } from '../model/interpretation.ts';
import type { FoundCondition } from './status-parts.ts';
import { namesFailure, namesSuccess, wordSet, wordsOf } from './words.ts';

/** Types that speak for the whole object. The first must be True, and the others must not. */
const GOOD = wordSet(`
  accepted admitted available complete completed deployed established healthy installed programmed ready reconciled
  resolvedrefs succeeded synced valid`);
const BAD = wordSet('conflicted degraded denied error errored failed failure invalid rejected stalled unhealthy');
const CHANGING = wordSet('reconciling rollingout rollingupdate scalingdown scalingup updating upgrading');

/** Operators that keep their conditions as a log leave these True, so they yield to `Ready`. */
const STARTING = wordSet(`
  creating deleting initializing inprogress installing notready partiallyready pending progressing provisioning
  terminating unavailable waiting`);

/** The last word of a type that speaks for one part, as in `DatabaseReady`. */
const GOOD_ENDINGS = new Set([
  ...GOOD,
  ...wordSet('applied configured created initialized success successful synchronized'),
]);

/** `UpdateAvailable` and `NotReady` end in a good word, but are best False. */
const INVERTING = wordSet('new not partially update updates upgrade upgrades');

function typeWords({ type }: FoundCondition): string[] {
  return wordsOf(type.slice(type.lastIndexOf('/') + 1));
}

/** Whether the operator sums the object up as working, so that the details of its status need not be read. */
export function sumsUpAsReady(condition: FoundCondition): boolean {
  return condition.status === 'True' && ['ready', 'available'].includes(typeWords(condition).join(''));
}

export function isCurrent(object: KubeObject, { observedGeneration }: FoundCondition): boolean {
  return hasObserved(object, { observedGeneration });
}

export function fromCondition(health: HealthResult['health'], condition: FoundCondition): HealthResult {
  const { field } = condition;
  return health === 'Healthy' ? { health, field } : { health, field, message: describeCondition(condition) };
}

/** Cluster API and Knative grade a condition that is False. Knative's `Info` and `Warning` are not about health. */
function hasFailed(condition: FoundCondition): boolean {
  const { severity } = condition as { severity?: unknown };
  if (condition.status !== 'False' || severity === 'Info') return false;
  return severity === 'Error' || namesFailure(condition.reason ?? '');
}

function ofGood(condition: FoundCondition): HealthResult {
  if (condition.status === 'True') return fromCondition('Healthy', condition);
  return fromCondition(hasFailed(condition) ? 'Unhealthy' : 'Progressing', condition);
}

/** What a condition says if it speaks for the whole object, or for the whole of a parent, listener or component. */
export function readMainCondition(object: KubeObject, condition: FoundCondition): HealthResult | undefined {
  const name = typeWords(condition).join('');
  const raised = condition.status === 'True' && (BAD.has(name) || CHANGING.has(name));
  if (!GOOD.has(name) && !raised) return undefined;
  if (!isCurrent(object, condition)) return { ...UNOBSERVED, field: `${condition.field}.observedGeneration` };
  if (GOOD.has(name)) return ofGood(condition);
  // The message of a change in hand often counts its steps.
  return BAD.has(name)
    ? fromCondition('Unhealthy', condition)
    : fromCondition('Progressing', { ...condition, message: '' });
}

/** What any other condition says. One that describes earlier content says nothing. */
export function readOtherCondition(object: KubeObject, condition: FoundCondition): HealthResult | undefined {
  const words = typeWords(condition);
  const name = words.join('');
  if (!isCurrent(object, condition) || GOOD.has(name)) return undefined;
  const holds = condition.status === 'True';
  if (namesFailure(words.join(' '))) return holds ? fromCondition('Unhealthy', condition) : undefined;
  const reason = condition.reason ?? '';
  if (name === 'progressing') {
    if (hasFailed(condition)) return fromCondition('Unhealthy', condition);
    // As on a Deployment, `Progressing` may stay True after the end, with a reason that says so.
    if (namesSuccess(reason)) return undefined;
  }
  if (STARTING.has(name))
    return holds ? fromCondition(namesFailure(reason) ? 'Unhealthy' : 'Progressing', condition) : undefined;
  if (isAbnormal(condition.type) || (words.some((word) => INVERTING.has(word)) && words.length <= 2)) return undefined;
  if (GOOD_ENDINGS.has(words.at(-1) ?? '') && !words.includes('not')) return ofGood(condition);
  return hasFailed(condition) ? fromCondition('Unhealthy', condition) : undefined;
}
