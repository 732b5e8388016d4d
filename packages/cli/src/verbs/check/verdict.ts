import type { KubeClient } from '@skein/kube';

export interface Verdict {
  result: 'pass' | 'warn' | 'fail' | 'skip';
  message: string;
}

/** Rejects when it cannot look. */
export type Check = (client: KubeClient) => Promise<Verdict>;

export const pass = (message: string): Verdict => ({ result: 'pass', message });
export const warning = (message: string): Verdict => ({ result: 'warn', message });
export const failure = (message: string): Verdict => ({ result: 'fail', message });
