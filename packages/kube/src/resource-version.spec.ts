import { expect, test } from '@jest/globals';
import { isOlder } from './resource-version.ts';

test.each([
  ['9', '10', true],
  ['10', '9', false],
  ['9', '9', false],
  ['9007199254740992', '9007199254740993', true],
  ['a', 'b', false],
  [undefined, '1', false],
])('whether resource version %s is older than %s: %s', (version, than, older) => {
  expect(isOlder(version, than)).toBe(older);
});
