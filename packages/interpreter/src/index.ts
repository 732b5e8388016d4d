export type * from './contract.ts';
export { readCrd, type CrdFacts } from './crd.ts';
export { Interpreters } from './interpreters.ts';
