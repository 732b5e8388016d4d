import { afterAll, expect, test } from '@jest/globals';
import type { CelHealth } from '@skein/common';
import { Interpreters } from '../interpreters.ts';

const interpreters = new Interpreters();
afterAll(() => interpreters.close());

const target = { apiVersion: 'example.com/*', kind: 'Oven' };

function judge(health: CelHealth, status: unknown) {
  interpreters.setDefinition('ovens', { target, cel: { health } });
  const metadata = { name: 'a', generation: 2 };
  return interpreters.health({ apiVersion: 'example.com/v1', kind: 'Oven', metadata, status });
}

const BY_HEAT = { inProgress: 'status.door == "open"', failed: 'status.heat > 300', current: 'status.heat\n  >= 200' };

test.each<[object | undefined, string, string | undefined]>([
  [{ door: 'shut', heat: 200 }, 'Healthy', undefined],
  [{ door: 'shut', heat: 199.5 }, 'Progressing', 'it waits until status.heat >= 200'],
  [{ door: 'shut', heat: 301 }, 'Unhealthy', 'it has failed, since status.heat > 300'],
  [{ door: 'open', heat: 301 }, 'Progressing', 'it is in progress while status.door == "open"'],
  [{ door: 'shut' }, 'Progressing', 'it lacks a field that the expression failed reads (No such key: heat)'],
  [undefined, 'Progressing', 'it lacks a field that the expression inProgress reads (Unknown variable: status)'],
  [{ door: 'shut', heat: 301, observedGeneration: 1 }, 'Progressing', 'its controller has not seen the latest change'],
])('%j is %s', async (status, health, message) => {
  const result = await judge(BY_HEAT, status);
  expect([result.health, result.message]).toEqual([health, message]);
});

test.each<[object[], string]>([
  [[{ type: 'Lit', status: 'True' }], 'Healthy'],
  [[{ type: 'Lit', status: 'False' }], 'Unhealthy'],
  [[{ type: 'Clean', status: 'False' }], 'Progressing'],
  [[], 'Progressing'],
])('with all() over the conditions %j, the object is %s', async (conditions, health) => {
  const all = (value: string) => `status.conditions.filter(c, c.type == 'Lit').all(c, c.status == '${value}')`;
  expect(await judge({ failed: all('False'), current: all('True') }, { conditions })).toMatchObject({ health });
});

test.each([
  'status.trays / 2 == 1 && status.trays == metadata.generation + 1',
  'status.serial == 9007199254740993',
  'status.?fan.?speed.orValue(0) == 0',
  'status.constructor == "acme" && !has(status.toString)',
  'status.missing == 1 || status.door == null',
])('%s holds', async (current) => {
  const status = { trays: 3, serial: 9_007_199_254_740_993n, constructor: 'acme', door: null };
  expect(await judge({ current }, status)).toMatchObject({ health: 'Healthy' });
});

test.each([
  ['status.heat >', 'current: '],
  ['status.heat.glow()', 'glow'],
  ['"warm"', 'it must give true or false, not a string'],
  ['size([b"a"].map(a, a + a)) > 0', 'bytes are not supported'],
  ['{"a": bytes(status.door)} != {}', 'bytes are not supported'],
])('%s is not valid', async (current, problem) => {
  expect(await interpreters.problems({ target, cel: { health: { current } } })).toEqual([
    expect.stringContaining(problem),
  ]);
});

test('a value of the wrong type fails the interpreter', async () => {
  await expect(judge({ current: 'status.heat' }, { heat: 1 })).rejects.toThrow('current: it must give true or false');
  await expect(judge({ current: 'status.heat > 1' }, { heat: 'hot' })).rejects.toThrow('no such overload');
});

test('an expression that runs long or grows large is ended, and the next is answered', async () => {
  const status = { list: Array.from({ length: 1000 }, (_, i) => i) };
  const slow = 'status.list.all(a, status.list.all(b, status.list.all(c, status.list.all(d, true))))';
  await expect(judge({ current: slow }, status)).rejects.toThrow('the expression ran for more than 1 s');
  const large = `["ab"]${'.map(a, a + a)'.repeat(26)}[0].upperAscii().split("").size() > 0`;
  // On a busy machine, the time runs out before the memory does.
  await expect(judge({ current: large }, status)).rejects.toThrow(/needs more than 64 MiB|ran for more than 1 s/);
  expect(await judge({ current: 'true' }, status)).toMatchObject({ health: 'Healthy' });
});
