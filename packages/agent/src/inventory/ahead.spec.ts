import { expect, test } from '@jest/globals';
import { Receipt_Outcome } from '@skein/common';
import { silentLog } from '@skein/kube';
import { configMap, offer } from './assignments.fixture.ts';
import { Assignments } from './assignments.ts';
import { Inventory } from './inventory.ts';

function holding(value: string) {
  const inventory = new Inventory({ touch: () => {}, isPending: () => false, flushSoon: () => {} } as any);
  const assignments = new Assignments(inventory, silentLog);
  assignments.assign(...offer([configMap('a', value)]));
  assignments.setHubInStep(false);
  const restore = (content: string) =>
    assignments.assign(...offer([configMap('a', content)], { timeline: 'restored' })).outcome;
  return { inventory, assignments, restore };
}

test('a hub that is behind does not confirm what the agent has stored', () => {
  const { inventory, assignments, restore } = holding('stored');
  expect(restore('other')).toBe(Receipt_Outcome.AHEAD);
  assignments.setHubInStep(true);
  expect(inventory.isCurrent('shop/app')).toBe(false);
  expect(restore('stored')).toBe(Receipt_Outcome.ACCEPTED);
  expect(inventory.isCurrent('shop/app')).toBe(true);
});
