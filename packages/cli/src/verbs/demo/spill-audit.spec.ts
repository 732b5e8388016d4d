import { expect, test } from '@jest/globals';
import { untruthIn } from './spill-audit.ts';

const history = [
  { atMs: 0, replicas: 4, percent: 50, rolledOut: true },
  { atMs: 20_000, replicas: 8, percent: 100, rolledOut: false },
  { atMs: 40_000, replicas: 8, percent: 50, rolledOut: true },
];

test.each([
  [10, 4, 49, true, 'nothing'],
  [18, 8, 100, false, 'nothing'],
  [22, 4, 50, true, 'nothing'],
  [10, 8, 50, true, '8 replicas'],
  [30, 4, 100, false, '4 replicas'],
  [30, 8, 50, false, '50 percent'],
  [30, 8, NaN, false, 'NaN percent'],
  [38, 8, 100, true, 'reported success'],
  [50, 8, 50, false, 'was waiting'],
])('at %i s, %i replicas at %d percent and rolled out %s', (seconds, replicas, percent, rolledOut, untruth) => {
  const found = untruthIn({ fromMs: seconds * 1000, atMs: seconds * 1000, replicas, percent, rolledOut }, history);
  expect(found ?? 'nothing').toContain(untruth);
});
