import type { KubeClient } from '@skein/kube';

export interface CheckResult {
  result: 'pass' | 'warn' | 'fail' | 'skip';
  message: string;
}

/** One check. It rejects when it cannot read what it needs. */
export type Check = (client: KubeClient) => Promise<CheckResult>;

export const pass = (message: string): CheckResult => ({ result: 'pass', message });
export const warning = (message: string): CheckResult => ({ result: 'warn', message });
export const failure = (message: string): CheckResult => ({ result: 'fail', message });
