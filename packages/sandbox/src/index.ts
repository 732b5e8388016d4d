export * from './binaries/find.ts';
export * from './plane/control-plane.ts';
export type { Controllers } from './plane/flags.ts';
export * from './plane/kubeconfig.ts';
export * from './process/janitor.ts';
export * from './process/managed-process.ts';
export * from './process/ports.ts';
export * from './process/wait.ts';
