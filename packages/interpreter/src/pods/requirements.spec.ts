import { expect, test } from '@jest/globals';
import { podRequirements } from './requirements.ts';

test('a pod needs the sum of its containers or its largest init container, and its overhead', () => {
  const spec = {
    nodeSelector: { disk: 'ssd' },
    overhead: { cpu: '10m' },
    initContainers: [{ resources: { requests: { cpu: '100m', memory: '1Gi' } } }],
    containers: [
      { resources: { requests: { cpu: 0.25 }, limits: { cpu: 2, memory: '128Mi', 'example.com/gpu': 1 } } },
      { resources: { requests: { cpu: '250m', 'hugepages-2Mi': '0', odd: '1' } } },
    ],
  };
  expect(podRequirements({ spec })).toEqual({
    nodeClaim: { nodeSelector: { disk: 'ssd' } },
    resourceRequest: { cpu: '510m', memory: '1Gi', 'example.com/gpu': '1' },
  });
  expect(podRequirements({ spec: { containers: [{}] } })).toBeUndefined();
});
