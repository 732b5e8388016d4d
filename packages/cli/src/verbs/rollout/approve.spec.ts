import { expect, test } from '@jest/globals';
import { ANNOTATIONS, type Placement } from '@skein/common';
import { approvers } from './approve.ts';

test('names the caller for the new approval alone, in place of a name that was put there beforehand', () => {
  const annotations = {
    [ANNOTATIONS.approved]: '1/canary,2/canary,2/eu',
    [ANNOTATIONS.approvedBy]: '1/canary=ci\n2/canary=cn=ci,o=build\n2/us=admin',
  };
  const placement = { metadata: { name: 'web', annotations } } as unknown as Placement;
  expect(approvers(placement, '2/canary,2/eu,2/us', 'team')).toBe('2/canary=cn=ci,o=build\n2/us=team');
});
