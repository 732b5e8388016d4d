import { expect, test } from '@jest/globals';
import { parser } from '@prometheus-io/lezer-promql';
import * as fc from 'fast-check';
import { prepareQuery } from './promql.ts';

const asTenant = (query: string) => prepareQuery(query, { variables: {}, namespace: 'shop' }).text;
const withName = (query: string, name: string) => prepareQuery(query, { variables: { 'cluster.name': name } }).text;

function shapeOf(query: string): string[] {
  const names: string[] = [];
  parser.parse(query).iterate({ enter: ({ name }) => void names.push(name) });
  return names;
}

test.each([
  ['up', 'up{namespace="shop"}'],
  ['sum', 'sum{namespace="shop"}'],
  ['{__name__=~".+"}', '{namespace="shop",__name__=~".+"}'],
  ['up{namespace="bank"}', 'up{namespace="shop",namespace="bank"}'],
  ['sum by (a) (rate(x[1m])) / on (a) y{}', 'sum by (a) (rate(x{namespace="shop"}[1m])) / on (a) y{namespace="shop",}'],
  [
    'max_over_time((a or b)[5m:]) offset 1h',
    'max_over_time((a{namespace="shop"} or b{namespace="shop"})[5m:]) offset 1h',
  ],
  ['a# \r or secret\n+b', 'a{namespace="shop"}\n+b{namespace="shop"}'],
  ['a{b=`\\`} or c', 'a{namespace="shop",b="\\\\"} or c{namespace="shop"}'],
  ['label_replace(a, "namespace", "bank", "", "")', 'label_replace(a{namespace="shop"}, "namespace", "bank", "", "")'],
])("narrows every selector of a tenant's query: %j", (query, sent) => expect(asTenant(query)).toBe(sent));

test.each([
  ['sum(up', 'not valid PromQL at character 7'],
  ['up{a="b\n} or secret{a="b"}', 'not valid PromQL'],
  ['up{a="b" or c="d"}', 'not valid PromQL'],
  ['WITH (f = up) f', 'not valid PromQL'],
  ['info(up)', 'cannot use info()'],
  ['up > ${cluster.name}', 'a variable works only inside quotes'],
  ['up{a="${cluster.labels.tier}"}', '${cluster.labels.tier} has no value'],
  ['rate(up[1m*2])', 'write 1m*2 as a plain duration'],
])('refuses %j', (query, cause) => expect(() => asTenant(query)).toThrow(cause));

test('takes a value as text', async () => {
  expect(withName('up{a="${cluster.name}",b=~\'${cluster.name}.*\',c="$${cluster.name}"}', 'a.b"')).toBe(
    'up{a="a.b\\u0022",b=~\'a\\u005c.b\\u0022.*\',c="${cluster.name}"}',
  );
  expect(() => withName('up{a="\\${cluster.name}"}', 'x')).toThrow('cannot follow a backslash');
  expect(() => withName('up{a="${cluster.name}"}', 'x'.repeat(40_000))).toThrow('over 32768 characters');
  const value = fc.string({ unit: fc.constantFrom(...'"\'`\\\n\r#{}$&a, )'.split('')) });
  await fc.assert(
    fc.property(value, fc.constantFrom('"', "'", '`'), (name, quote) => {
      const sent = withName(`up{a=${quote}\${cluster.name}${quote}}`, name);
      expect(shapeOf(sent)).toEqual(shapeOf('up{a="b"}'));
      expect(JSON.parse(`"${sent.slice('up{a="'.length, -2)}"`)).toBe(name);
    }),
    { seed: 1 },
  );
});

test.each([
  ['vector(1)', 0, []],
  ['a / b', 0, ['a', 'b']],
  ['rate(a[1m]) / rate(b[1h30m]) * c', 5_400_000, ['c']],
  ['max_over_time(rate(a[1m])[5m:10s])', 360_000, []],
  ['rate(a[1m]) / rate(a[1h] offset 1d)', 60_000, []],
  ['max_over_time(a[1m:])', 60_000, ['a offset 60000ms']],
  ['a / b offset 1d', 0, ['a']],
  ['rate(a[1m] offset 30s)', 90_000, []],
])('knows how far back %s reads', (query, rangeMs, instantSelectors) =>
  expect(prepareQuery(query, { variables: {} })).toMatchObject({ rangeMs, instantSelectors }),
);
