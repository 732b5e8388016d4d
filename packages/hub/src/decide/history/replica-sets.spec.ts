import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { replicaSetsOf, templateOf } from './replica-sets.ts';

function deployment(image: string, status: object = {}) {
  const metadata = { namespace: 'shop', name: 'web', uid: 'u', generation: 2 };
  const spec = { replicas: 2, template: { spec: { containers: [{ image }] } } };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec, status };
}

function setsOf(images: string[], present: string, status?: object): any[] {
  const past = images.map((image, at) => ({
    ...templateOf(deployment(image)),
    revision: at + 1,
    createdAt: undefined,
  }));
  return replicaSetsOf(deployment(present, status), templateOf(deployment(present)), past);
}

test.each([
  ['a', 'a', '1:a'],
  ['', 'a', '1:a'],
  ['aab', 'b', '1:a 3:b'],
  ['abb', 'c', '1:a 2:b 4:c'],
  ['aba', 'a', '2:b 3:a'],
  ['ab', 'a', '2:b 3:a'],
])('revisions "%s" and the template %s give the history %s', (past, present, history) => {
  const row = ({ metadata, spec }: any) =>
    `${metadata.annotations['deployment.kubernetes.io/revision']}:${spec.template.spec.containers[0].image}`;
  expect(setsOf(past.split(''), present).map(row).join(' ')).toBe(history);
});

test('every pod is counted once, and the new ReplicaSet is observed only when the whole fleet has it', async () => {
  const counts = fc.array(fc.nat(9), { minLength: 4, maxLength: 4 });
  await fc.assert(
    fc.property(counts, fc.boolean(), fc.boolean(), ([updated, old, unready, fresh], observed, done) => {
      const replicas = updated! + old!;
      const readyReplicas = Math.max(0, replicas - unready!);
      const availableReplicas = Math.max(0, readyReplicas - fresh!);
      const conditions = [{ type: 'Progressing', reason: done ? 'NewReplicaSetAvailable' : 'ReplicaSetUpdated' }];
      const totals = { replicas, readyReplicas, availableReplicas };
      const status = { ...totals, updatedReplicas: updated, observedGeneration: observed ? 2 : 1, conditions };
      const sets = setsOf(['a', 'b', 'c'], 'c', status);
      for (const [field, total] of Object.entries(totals))
        expect(sets.reduce((sum, each) => sum + each.status[field], 0)).toBe(total);
      const present = sets.at(-1).status;
      expect(present.readyReplicas).toBeLessThanOrEqual(observed ? Math.max(0, updated! - unready!) : 0);
      expect(present.observedGeneration).toBe(observed && done ? 2 : undefined);
    }),
    { seed: 17, numRuns: 300 },
  );
});
