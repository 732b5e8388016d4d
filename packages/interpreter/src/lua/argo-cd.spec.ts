import { afterAll, expect, test } from '@jest/globals';
import { Interpreters } from '../interpreters.ts';

const interpreters = new Interpreters();
afterAll(() => interpreters.close());

const target = { apiVersion: 'example.com/*', kind: 'Oven' };

async function judge(health: string, fields: object = {}) {
  interpreters.setDefinition('ovens', { target, argoCD: { health } });
  const oven = { apiVersion: 'example.com/v2', kind: 'Oven', metadata: { name: 'a' }, status: { heat: 90 }, ...fields };
  const { rule: _, ...result } = await interpreters.health(oven);
  return result;
}

const saying = (status: string) => `return { status = "${status}", message = "at " .. obj.status.heat }`;

test.each<[string, string, string | undefined]>([
  [saying('Healthy'), 'Healthy', undefined],
  [saying('Progressing'), 'Progressing', 'at 90'],
  [saying('Missing'), 'Progressing', 'at 90'],
  [saying('Suspended'), 'Progressing', 'at 90'],
  [saying('Degraded'), 'Unhealthy', 'at 90'],
  [saying('Unknown'), 'Unknown', 'at 90'],
  [saying('healthy'), 'Unknown', 'its script gives the status healthy, which Argo CD does not have'],
  ['hs = {} return hs', 'Unknown', 'its script gives no status'],
  ['local unused = 1', 'Unknown', 'its script gives no status'],
  ['return { Status = "Degraded" }', 'Unhealthy', 'its script says Degraded'],
  ['return 1, { status = "Healthy" } -- the last counts', 'Healthy', undefined],
])('%s is %s', async (script, health, message) => {
  expect(await judge(script)).toEqual({ health, message });
});

test.each<[object, boolean]>([
  [{ spec: { suspend: true } }, true],
  [{ spec: { strategy: { rolling: { paused: true } } } }, true],
  [{ spec: { enabled: false } }, true],
  [{ spec: { replicas: 0 } }, true],
  [{ metadata: { annotations: { 'example.com/paused-replicas': '0' } } }, true],
  [{ metadata: { annotations: { 'example.com/hibernation': 'on' } } }, true],
  [{ metadata: { annotations: { 'example.com/paused': 'false' } } }, false],
  [{ metadata: { annotations: { 'busstop.example.com/public': 'true' } } }, false],
  [{ spec: { paused: false, steps: [{ pause: true }], pauseOnError: true, autoPause: true } }, false],
  [{ status: { heat: 1, paused: true } }, false],
])('Suspended with %j rests: %s', async (fields, rests) => {
  const { health, resting } = await judge(saying('Suspended'), fields);
  expect([health, resting]).toEqual(['Progressing', rests ? 'it is suspended' : undefined]);
});

test('a status of an earlier generation neither passes, fails nor rests', async () => {
  const stale = { metadata: { generation: 2 }, spec: { suspend: true }, status: { heat: 1, observedGeneration: 1 } };
  for (const status of ['Healthy', 'Degraded', 'Suspended'])
    expect(await judge(saying(status), stale)).toMatchObject({
      health: 'Progressing',
      message: expect.stringContaining('has not seen'),
    });
});

test('an error is a wait before there is a status, and a failure of the interpreter after', async () => {
  expect(await judge(saying('Healthy'), { status: undefined })).toMatchObject({ health: 'Progressing' });
  await expect(judge('\nreturn obj.status.door.open')).rejects.toThrow(/ovens failed: script:2: .*door/);
  await expect(judge('return true')).rejects.toThrow('it must return a table, not a boolean');
});

test('a script has the safe libraries, nothing else, and no globals of an earlier call', async () => {
  const script = `
    local names = {}
    for _, name in ipairs({ "io", "debug", "package", "load", "loadstring", "dofile", "host", "left" }) do
      if _G[name] ~= nil then table.insert(names, name) end
    end
    for name in pairs(require("os")) do table.insert(names, "os." .. name) end
    left = true
    return { status = "Unknown", message = string.upper(table.concat(names, " ")) .. math.floor(2.5) }`;
  for (const _ of [1, 2]) expect((await judge(script)).message).toBe('OS.DATE OS.DIFFTIME OS.TIME2');
});

test('an answer that reads the clock says so', async () => {
  const script = 'return { status = os.difftime(os.time(), obj.status.heat) > 0 and "Healthy" or "Degraded" }';
  expect(await judge(script)).toEqual({ health: 'Healthy', changesWithTime: true });
});

test('checking a script compiles it and does not run it', async () => {
  expect(await interpreters.problems({ target, argoCD: { health: 'return obj.status.heat' } })).toEqual([]);
  expect(
    await interpreters.problems({ target, argoCD: { health: '\nif' }, cel: { health: { current: 'true' } } }),
  ).toEqual([
    'InterpretHealth is given by argoCD and cel: keep one',
    expect.stringContaining('argoCD.health: script:2:'),
  ]);
});
