// The general rule for the health of a custom kind. docs/reference/health.md gives it as a table.
import type { KubeObject } from '@skein/kube';
import type { HealthResult } from '../model/contract.ts';
import { fieldsOf } from '../model/fields.ts';
import { HEALTHY } from '../model/interpretation.ts';
import { readMainCondition, readOtherCondition, sumsUpAsReady } from './general-conditions.ts';
import { readCounts, readErrors, readFlags, readMainStates, readOtherStates } from './general-fields.ts';
import { conditionsIn, partsOf, type Part } from './status-parts.ts';

/** A word that is not understood decides only if nothing else speaks. */
const ORDER: readonly HealthResult['health'][] = ['Unhealthy', 'Progressing', 'Healthy', 'Unknown'];

function readMainConditions(object: KubeObject, part: Part): HealthResult[] {
  return conditionsIn(part).flatMap((condition) => readMainCondition(object, condition) ?? []);
}

/** What speaks for the whole object. */
function readSummary(object: KubeObject, status: Part): HealthResult[] {
  return [
    ...readMainConditions(object, status),
    ...readMainStates(object, status),
    ...readFlags(status),
    ...readCounts(status, fieldsOf(object['spec'])),
  ];
}

/** What speaks for a part of the object. */
function readDetails(object: KubeObject, status: Part, declared: readonly string[]): HealthResult[] {
  return [
    ...conditionsIn(status).flatMap((condition) => readOtherCondition(object, condition) ?? []),
    ...readErrors(status),
    ...readOtherStates(object, status),
    // Go leaves out a count of 0.
    ...readCounts(
      status,
      fieldsOf(object['spec']),
      declared.filter((key) => key.startsWith('ready')),
    ),
    ...partsOf(status).flatMap((part) => [
      ...readMainConditions(object, part),
      // The states in a list are often those of finished tasks.
      ...(part.inList ? [] : readOtherStates(object, part)),
      ...readCounts(part, {}),
    ]),
  ];
}

/** The health of an object that has a status. `declared` has the fields that the kind's schema gives its status. */
export function generalHealth(object: KubeObject, status: Part, declared: readonly string[]): HealthResult {
  const summedUp = conditionsIn(status).some(sumsUpAsReady);
  const found = [...readSummary(object, status), ...(summedUp ? [] : readDetails(object, status, declared))];
  const [worst = HEALTHY] = ORDER.flatMap((health) => {
    const alike = found.filter((each) => each.health === health);
    // Of an object that is paused on purpose, nothing else will move on either.
    return alike.find(({ resting }) => resting) ?? alike[0] ?? [];
  });
  if (worst.health !== 'Unknown') return worst;
  const advice = 'a ResourceInterpreter can say what that means, with rules.health';
  return { ...worst, message: `${worst.message}, which Skein cannot judge; ${advice}` };
}
