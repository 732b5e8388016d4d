import { expect, test } from '@jest/globals';
import { narrowToLeaf } from './leaf.ts';

const pods = [{ name: 'web-1.east' }];
const narrowed = (cause: string, leaf: string, severity = 'bad') => {
  const finding: any = { severity, message: `Deployment shop/web has failed on eu: ${cause}`, clusters: ['eu'], pods };
  return narrowToLeaf([finding], 'eu', leaf, 'deploy/web')[0];
};

test.each([
  'eu/east, eu/west: broken',
  'eu/east, eu/north, eu/west and 7 more: broken',
  'the hook failed on eu/east, eu/west: x',
])('a leaf is blamed only if it is named, and gets only its own pods: %s', (cause) => {
  expect(narrowed(cause, 'east')).toMatchObject({ clusters: ['eu/east'], pods });
  expect(narrowed(cause, 'west')).toMatchObject({ clusters: ['eu/west'], pods: [] });
  expect(narrowed(cause, 'we')).toMatchObject({ clusters: ['eu'], advice: expect.stringContaining('cannot tell') });
});

test('what holds for the whole region is passed on, without a claim that the leaf exists', () => {
  expect(narrowed('its hub is not connected', 'west')).not.toHaveProperty('advice');
  expect(narrowed('', 'west', 'good')?.advice).toContain('if the region has such a cluster');
});
