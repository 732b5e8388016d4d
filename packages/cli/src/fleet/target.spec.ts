import { expect, test } from '@jest/globals';
import { findType, splitTarget } from './target.ts';

const served = [
  ['v1', 'Service', 'svc'],
  ['apps/v1', 'Deployment', 'deploy'],
  ['serving.example/v1', 'Service', 'ksvc'],
  ['serving.example/v1beta1', 'Service', 'ksvc'],
].map(([apiVersion = '', kind = '', short = '']) => {
  const singular = kind.toLowerCase();
  return {
    apiVersion,
    kind,
    singular,
    plural: `${singular}s`,
    shortNames: [short],
    namespaced: true,
    verbs: [],
    subresources: [],
  };
});

test.each([
  ['deploy', 'apps/v1'],
  ['Deployment', 'apps/v1'],
  ['deployments.apps', 'apps/v1'],
  ['service', 'v1'],
  ['ksvc', 'serving.example/v1'],
  ['services.v1beta1.serving.example', 'serving.example/v1beta1'],
  ['deploy.batch', undefined],
])('%s is the type in %s', (word, apiVersion) => {
  expect(findType(served, word)?.apiVersion).toBe(apiVersion);
});

test('takes TYPE/NAME and TYPE NAME, and nothing else', () => {
  expect([splitTarget(['deploy/web']), splitTarget(['deploy', 'web'])]).toEqual(
    Array(2).fill({ type: 'deploy', name: 'web' }),
  );
  for (const words of [['web'], ['deploy/'], ['deploy/a', 'deploy/b']])
    expect(() => splitTarget(words)).toThrow('write TYPE/NAME');
});
