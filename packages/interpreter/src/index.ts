export type * from './model/contract.ts';
export { autoscalerLoad, divideTargets } from './builtin/autoscaler-metrics.ts';
export { readCrd, type CrdFacts } from './kinds/crd.ts';
export type { HookCall } from './hooks/guard.ts';
export { Interpreters } from './interpreters.ts';
export { convertFromKarmada } from './karmada.ts';
export { podDependencies } from './pods/dependencies.ts';
export { usesEarlierSpec } from './pods/earlier-spec.ts';
export { answerRequest } from './requests.ts';
