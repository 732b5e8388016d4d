import type { InterpreterSpec } from '@skein/common';
import { jsonEqual, stampConditions, type Log } from '@skein/kube';
import { interpreterConditions } from '../../decide/status/interpreter-status.ts';
import { HOOKS } from '../../model/timing.ts';
import { updateStatus } from '../../state/cache/update-status.ts';
import type { Kinds } from '../../state/interpreters/kinds.ts';
import { Controller, watch } from '../framework/controller.ts';

/** Writes the conditions of each ResourceInterpreter. */
export function interpreterStatusController({ kinds, log }: { kinds: Kinds; log: Log }): Controller {
  const { definitions, interpreter, failures } = kinds;
  /** By name: the spec that was found valid, so that its scripts are not loaded at every reconcile. */
  const valid = new Map<string, InterpreterSpec>();
  return new Controller({
    name: 'interpreters',
    log,
    concurrency: 2,
    restMs: () => HOOKS.statusRestMs,
    initial: definitions.all().map(({ metadata }) => metadata.name),
    watches: [watch(kinds.definitionChanged, (name) => name)],
    async reconcile(name) {
      const object = definitions.get({ name });
      if (!object || !jsonEqual(valid.get(name), object.spec)) valid.delete(name);
      if (!object) return undefined;
      const problems = valid.has(name) ? [] : await interpreter.problems(object.spec);
      if (definitions.get({ name }) !== object) return undefined;
      if (problems.length === 0) valid.set(name, object.spec);
      const failure = failures.first(name);
      const observedGeneration = object.metadata.generation;
      const conditions = interpreterConditions(problems, failure).map((condition) => ({
        ...condition,
        observedGeneration,
      }));
      const status = { observedGeneration, conditions: stampConditions(conditions, object.status?.conditions) };
      await updateStatus(definitions, object, status);
      // Check again later: failures expire, and a script may have timed out only because the machine was busy.
      return failure || problems.length > 0 ? { afterMs: HOOKS.failureLifetimeMs / 2 } : undefined;
    },
  });
}
