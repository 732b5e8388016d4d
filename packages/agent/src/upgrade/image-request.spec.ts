import { expect, test } from '@jest/globals';
import { requestedImage } from './image-request.ts';

const options = { deployment: 'skein-agent', repositories: ['example.com:5000/skein'] };
const request = (image: string, { container = {}, pod = {}, spec = {}, placement = '/agents' } = {}) => {
  const template = {
    spec: { containers: [{ name: 'skein', image, resources: {}, ...container }], securityContext: {}, ...pod },
  };
  const manifest = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'skein-agent' },
    spec: { template, ...spec },
  };
  return requestedImage(placement, manifest, options);
};
const DIGEST = `@sha256:${'a'.repeat(64)}`;

test.each([':0.2.0', DIGEST, `:0.2.0${DIGEST}`, ''])('takes an image of a listed repository, ending in "%s"', (end) =>
  expect(request(`example.com:5000/skein${end}`)).toBe(`example.com:5000/skein${end}`),
);

test.each([
  'example.com:5000/skein-other:1',
  'example.com:5000/skein/sub:1',
  'example.com:5000/skein:1/x',
  'example.com:5000',
])('refuses %s', (image) =>
  expect(request(image)).toMatchObject({
    state: 'Forbidden',
    message: expect.stringContaining('selfUpgrade.repositories'),
  }),
);

test.each([
  [{ placement: 'skein-agent/app' }, 'only a ClusterPlacement'],
  [{ container: { args: ['--pod-access=exec'] } }, 'containers/0/args'],
  [{ pod: { hostNetwork: true } }, 'hostNetwork'],
  [{ spec: { replicas: 0 } }, '/spec/replicas'],
])('refuses %j', (change, message) =>
  expect(request('example.com:5000/skein:1', change)).toMatchObject({ message: expect.stringContaining(message) }),
);
