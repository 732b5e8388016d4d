import { expect, test } from '@jest/globals';
import { matchesCluster, matchesResource } from './selectors.ts';

const web = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web', labels: { tier: 'front' } } };

test.each([
  [{}, true],
  [{ apiVersion: 'apps/v1beta2', kind: 'Deployment', name: 'web' }, true],
  [{ apiVersion: 'v1' }, false],
  [{ kind: 'Service' }, false],
  [{ kind: 'Deployment', name: 'api' }, false],
  [{ name: 'web', labelSelector: { matchLabels: { tier: 'back' } } }, false],
])('the resource selector %j matches: %s', (selector, matches) => {
  expect(matchesResource(selector, web)).toBe(matches);
});

test.each([
  [undefined, true],
  [{ names: ['east', 'west'], selector: { matchLabels: { env: 'prod' } } }, true],
  [{ names: ['west'], selector: { matchLabels: { env: 'prod' } } }, false],
  [{ names: ['east'], selector: { matchLabels: { env: 'staging' } } }, false],
])('the cluster selector %j matches: %s', (selector, matches) => {
  expect(matchesCluster(selector, { name: 'east', labels: { env: 'prod' } })).toBe(matches);
});
