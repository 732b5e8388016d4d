import { expect, test } from '@jest/globals';
import { explainPlaced } from './findings.ts';

test.each([true, false])('only a region is said to know more of a name with a slash: %s', (isRegion) => {
  const manifest = { group: '', kind: 'ConfigMap', namespace: 'shop', name: 'a', health: 'Unknown' };
  const manifests = [{ ...manifest, state: 'ApplyFailed', message: 'refused: prod/web:1 is not signed' }];
  const copy: any = {
    binding: { metadata: {}, spec: {} },
    view: { cluster: 'prod', reason: 'ApplyFailed', severity: 'bad' },
    works: [{ metadata: {}, spec: {}, status: { manifests } }],
    isRegion,
  };
  const placement: any = { metadata: {}, spec: {}, status: {} };
  const findings = explainPlaced({ key: 'shop/app', placement, copies: [copy] }, { cluster: 'prod' });
  const { advice = '' } = findings.find(({ reason }) => reason === 'ApplyFailed')!;
  expect(advice.includes('why cluster/web')).toBe(isRegion);
});
