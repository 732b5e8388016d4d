import { expect, test } from '@jest/globals';
import type { FleetView } from '../src/fleet/views.ts';
import { narrow } from './filter.ts';

const placed = (key: string, severities: Record<string, string>) => ({
  key,
  severity: 'good',
  clusters: Object.entries(severities).map(([cluster, severity]) => ({ cluster, severity })),
});

const fleet = {
  clusters: [
    { name: 'east', severity: 'good', labels: { tier: 'Prod' } },
    { name: 'west', severity: 'good', labels: { tier: 'Prod' } },
    { name: 'north', severity: 'good', labels: {} },
    { name: 'spare', severity: 'unknown', labels: {} },
  ],
  placements: [
    placed('shop/web', { east: 'good', north: 'busy' }),
    placed('shop/east-gateway', { west: 'bad' }),
    placed('/base', { north: 'idle' }),
    placed('shop/nowhere', {}),
  ],
} as FleetView;

test.each([
  ['  ', false, 'shop/web shop/east-gateway /base shop/nowhere', 'east west north spare'],
  ['nothing', false, '', ''],
  ['web nothing', false, '', ''],
  ['WEB', false, 'shop/web', 'east north'],
  ['east', false, 'shop/web shop/east-gateway', 'east west'],
  ['tier=prod', false, 'shop/web shop/east-gateway', 'east west'],
  ['web west', false, 'shop/web', 'west'],
  ['west web', false, 'shop/web', 'west'],
  ['spare', false, '', 'spare'],
  ['nowhere', false, 'shop/nowhere', ''],
  ['.*', false, '', ''],
  ['', true, 'shop/east-gateway', 'west spare'],
  ['web', true, '', ''],
])('the filter "%s", with problems only %s, keeps its rows and columns', (text, problemsOnly, rows, columns) => {
  const { placements, clusters } = narrow(fleet, text, problemsOnly);
  expect(placements.map(({ key }) => key).join(' ')).toBe(rows);
  expect(clusters.map(({ name }) => name).join(' ')).toBe(columns);
});
