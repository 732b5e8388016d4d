import { afterAll, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { hubObject } from '../fleets.fixture.ts';
import { Interpreters } from '../interpreters.ts';
import { luaHooks } from './hooks.ts';
import { LuaPool } from './pool.ts';

const pool = new LuaPool();
afterAll(() => pool.close());

const run = async (body: string, ...parameters: unknown[]) =>
  (await pool.run({ source: `local kube = require("kube") function f(x) ${body} end`, name: 'f', parameters }))[0];

test.each<[string, unknown]>([
  ['6/2 .. ""', '3'],
  ['"n=" .. 1 + 2 .. "/" .. #"ab" .. (1.5)', 'n=3/21.5'],
  ['(1 + 1) * 2 .. (("a"):len())', '41'],
  ['tostring(2^53)', '9007199254740992'],
  ['tostring(1e15)', '1000000000000000'],
  ['tostring(1/3)', '0.3333333333333333'],
  ['tostring(0.00001) .. " " .. 1e21', '1e-05 1e+21'],
  ['999999.5 .. " " .. 2500000.25 .. " " .. 1e19', '999999.5 2.50000025e+06 1e+19'],
  ['tostring(1/0) .. tostring(5 % 0)', '+InfNaN'],
  ['4294967296 * 4294967296 > 0', true],
  ['0x10 + 010', 26],
  ['"2" * "3" .. ""', '6'],
  ['"4294967296" * "4294967296" > 0 and -"2" .. " " .. "7" % "0" .. " " .. "7" - 1', '-2 NaN 6'],
  ['(pcall(function() return "seven" + 1 end))', false],
  ['tonumber("1.0") .. tostring(tonumber("1Gi")) .. tostring(tonumber(nil)) .. tonumber("ff", 16)', '1nilnil255'],
  ['string.format("%d %5.2f %s %03d%% %x", 7/2, 1/3, 4/2, 5, 255)', '3  0.33 2 005% ff'],
  ['("%s-%s"):format(8/2, true)', '4-true'],
  ['table.concat({ 1, 4/2, "x" }, ",")', '1,2,x'],
  ['string.sub("abcdef", 1, 7/2) .. string.len(10/1) .. string.rep("-", 2)', 'abc2--'],
  ['(string.gsub("a b", "%a", function() return 2/1 end))', '2 2'],
  ['{ ("x=1;y"):gsub("[^;]*", "<%0>") }', ['<x=1><>;<y><>', 4]],
  ['{ ("aaa"):gsub("^a", "b") }', ['baa', 1]],
  ['{ ("k=v k=w k=x"):gsub("(%a)=(%a)", "%2%%%-%1", 2) }', ['v%%-k w%%-k k=x', 2]],
  ['(("a b c"):gsub("%a", { a = 4/2, b = false }))', '2 b c'],
  ['(pcall(string.gsub, "a", "a", "%2"))', false],
  ['math.max("10", 9) + math.pow(2, 3) + math.mod(7, 4) + table.getn({ 1, 2 })', 23],
  ['math.floor(7/2) .. math.ceil(7/2)', '34'],
  ['select("#", unpack({ 1, 2, 3 }))', 3],
  ['("a.b"):match("a\\.b") .. "\\65\\n"', 'a.bA\n'],
  ['type{} .. [[\\.]]', 'table\\.'],
  ['os.date("!%Y-%m-%dT%H:%M:%SZ", os.time({ year = 2030, month = 1, day = 2, hour = 3 }))', '2030-01-02T03:00:00Z'],
  ['os.date("%H", 3600) .. os.date("*t", 0).year .. type(os.time())', '011970number'],
  ['kube.resourceAdd("512Mi", nil, "0.5Gi")', '1Gi'],
  ['kube.resourceAdd("3072m") .. " " .. kube.getResourceQuantity("3072m")', '3072m 3.072'],
  ['kube.getResourceQuantity("1500m") + kube.getResourceQuantity(nil)', 1.5],
  ['kube.accuratePodRequirements({ spec = { containers = { { resources = {} } } } }) == nil', true],
  ['kube.getPodDependencies({ spec = { serviceAccountName = "a" } })[1].namespace', 'default'],
  ['io == nil and os.execute == nil and os.getenv == nil and load == nil and dofile == nil and debug == nil', true],
])('%s is %j', async (expression, expected) => {
  expect(await run(`return ${expression}`)).toEqual(expected);
});

test('gmatch gives an empty match also right after another match', async () => {
  const body = 'local found = {} for part in ("x;;y"):gmatch(x) do found[#found + 1] = part end return found';
  expect(await run(body, '[^;]*')).toEqual(['x', '', '', 'y', '']);
  expect(await run(body, '([^;]+)')).toEqual(['x', 'y']);
  expect(await run(body, '^.')).toEqual(['x']);
});

test.each(['pairs', 'ipairs'])('%s refuses text', async (name) => {
  await expect(run(`for _ in ${name}(x) do end`, 'Ready')).rejects.toThrow(
    `script:1: bad argument #1 to '${name}' (table expected, got string)`,
  );
});

test('pairs gives keys in the order in which they were added', async () => {
  const body = `local t, keys = { z = 1, m = 1 }, {}
    for _, key in ipairs({ "q", "a", 2, 1, "k" }) do t[key] = true end
    t.q = nil
    for key in pairs(t) do if key == "m" then goto skip end keys[#keys + 1] = key ::skip:: end
    return keys`;
  expect(await run(body)).toEqual([1, 2, 'z', 'a', 'k']);
});

test('pairs gives quoted and bare keys of a constructor as they were written', async () => {
  const body = `local keys = {}
    for key in pairs({ ["z"] = 1, y = 1, ['a-"b"'] = 1, [""] = 1 }) do keys[#keys + 1] = key end
    return keys`;
  expect(await run(body)).toEqual(['z', 'y', 'a-"b"', '']);
});

test('sorting keeps equal items in their order', async () => {
  const words = Array.from({ length: 40 }, (_, i) => `${(i * 7) % 3}-${i}`);
  const sorted = await run('table.sort(x, function(a, b) return a:sub(1, 1) < b:sub(1, 1) end) return x', words);
  expect(sorted).toEqual(words.toSorted((a, b) => Number(a[0]) - Number(b[0])));
});

test('nothing that a script changes reaches the next', async () => {
  await run('error, leaked, string.upper, kube.resourceAdd = "", 1, nil, nil');
  expect(await run('return type(error) .. type(leaked) .. ("a"):upper() .. kube.resourceAdd()')).toBe('functionnilA0');
});

test.each([
  ['\nreturn x.y.z', /^script:2: attempt to index a nil value/],
  ['\n\nreturn 1 +', /^script:3: /],
  ['return require("io")', /module 'io' is not available/],
  ['return kube.resourceAdd("lots")', /resourceAdd: "lots" is not a quantity/],
  ['local t = {} t.t = t return t', /contains itself/],
  ['return { 1, nil, 3 }', /has a gap/],
  ['return 0/0', /infinite or NaN/],
  ['return #string.rep("x", 2^27)', /more than 64 MiB/],
  ['local function g() return 1 + g() end return g()', /stack overflow|more than 64 MiB|more than 1 s/],
  ['while true do pcall(function() while true do end end) end', /more than 1 s/],
  ['return string.find(string.rep("a", 99999), ".-.-.-b")', /more than 1 s/],
])('%j fails with %s, and the next script runs', async (body, message) => {
  await expect(run(body, {})).rejects.toThrow(message);
  expect(await run('return 1')).toBe(1);
});

describe('objects', () => {
  const hooks = luaHooks(
    {
      reviseReplica: 'function ReviseReplica(o, n) o.replicas = n o.added = {} return o end',
      interpretStatus: 'function ReflectStatus(o) return o.status or {} end',
      interpretReplica:
        'function GetReplicas() return 5/2, { resourceRequest = { cpu = 0.5 }, nodeClaim = {}, odd = 1 } end',
      interpretHealth: 'function InterpretHealth() end',
    },
    pool,
  );
  const widget = (fields: object) => hubObject('example.com/v1', 'Widget', fields);

  test('come back from ReviseReplica as they went in', async () => {
    const leaves = fc.oneof(
      fc.boolean(),
      fc.integer(),
      fc.double({ noNaN: true, min: 1e-9, max: 1e300 }),
      fc.string({ unit: 'binary' }),
      fc.bigInt(2n ** 54n, 2n ** 63n),
    );
    const specs = fc.dictionary(
      fc.string(),
      fc.oneof(leaves, fc.array(leaves), fc.array(fc.dictionary(fc.string(), leaves)), fc.constant({})),
      { noNullPrototype: true },
    );
    await fc.assert(
      fc.asyncProperty(specs, async (spec) => {
        expect(await hooks.ReviseReplica!(widget({ spec }), 2)).toEqual(widget({ spec, replicas: 2 }));
      }),
      { seed: 4, numRuns: 200 },
    );
  });

  test('lose nulls and empty tables in a status, as in Karmada', async () => {
    const status = { a: null, b: {}, c: [], d: [1, null, 2], e: { f: {} }, g: 2n ** 60n + 1n };
    expect(await hooks.InterpretStatus!(widget({ status }))).toEqual({ d: [1, 2], e: {}, g: status.g });
    expect(await hooks.InterpretStatus!(widget({}))).toEqual({});
  });

  test('have their answers checked', async () => {
    expect(await hooks.InterpretReplica!(widget({}))).toEqual({
      replicas: 2,
      replicaRequirements: { resourceRequest: { cpu: '500m' } },
    });
    await expect(hooks.InterpretHealth!(widget({}))).rejects.toThrow('true or false, not nothing');
  });
});

test('a runaway kind does not hold up another, and its queue drains', async () => {
  const interpreters = new Interpreters();
  const objectOf = (kind: string) => hubObject('example.com/v1', kind, { status: {} });
  for (const [kind, body] of Object.entries({ Runaway: 'while true do end', Sound: 'return true' })) {
    const lua = { interpretHealth: `function InterpretHealth() ${body} end` };
    interpreters.setDefinition(kind, { target: { apiVersion: 'example.com/v1', kind }, lua });
  }
  const failures: string[] = [];
  const runaways = Array.from({ length: 500 }, () =>
    interpreters.health(objectOf('Runaway')).catch((error) => failures.push(error.message)),
  );
  expect(await interpreters.health(objectOf('Sound'))).toMatchObject({ health: 'Healthy' });
  expect(failures.length).toBeLessThan(500);
  await Promise.all(runaways);
  expect(new Set(failures)).toEqual(
    new Set(['InterpretHealth of ResourceInterpreter Runaway failed: the script ran for more than 1 s']),
  );
  interpreters.close();
});
