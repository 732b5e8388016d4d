import { isRecord } from './json.ts';

/** Whether the status of a Job or Pod says that it will start no more containers. False for other kinds. */
export function hasFinished(groupKind: string, object: unknown): boolean {
  const { phase, conditions } = isRecord(object) && isRecord(object['status']) ? object['status'] : {};
  if (groupKind === '/Pod') return phase === 'Succeeded' || phase === 'Failed';
  if (groupKind !== 'batch/Job' || !Array.isArray(conditions)) return false;
  return conditions
    .filter(isRecord)
    .some(({ type, status }) => (type === 'Complete' || type === 'Failed') && status === 'True');
}
