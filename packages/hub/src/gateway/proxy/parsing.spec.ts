import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { readDeletion } from './delete-options.ts';
import { formatFieldTerms, parseFieldTerms, parseLabelTerms } from './selectors.ts';

test.each([
  ['', true],
  ['app=web, tier == front', true],
  ['app!=web', false],
  ['absent!=web,!absent,app', true],
  ['app in (db, web),tier notin (back)', true],
  ['app notin(web)', false],
  ['login,empty=', true],
  ['login in (yes)', true],
  ['!login', false],
  ['size>2,size<4', true],
  ['size>3', false],
  ['absent<3', false],
])('the label selector "%s" gives %s', (selector, matches) => {
  const labels = { app: 'web', tier: 'front', login: 'yes', empty: '', size: '3' };
  expect(parseLabelTerms(selector).every((term) => term.matches(labels))).toBe(matches);
});

test('a field selector survives being written and read, whatever its values hold', async () => {
  const term = fc.record({ field: fc.constant('a.b'), equal: fc.boolean(), value: fc.stringMatching(/^[a,=!\\ ]*$/) });
  await fc.assert(
    fc.property(fc.array(term), (terms) => expect(parseFieldTerms(formatFieldTerms(terms))).toEqual(terms)),
    { seed: 17, numRuns: 300 },
  );
});

test("reads a deletion's options from JSON, protobuf and the query alike", () => {
  const field = (number: number, ...parts: Buffer[]) => {
    const bytes = Buffer.concat(parts);
    return Buffer.concat([Buffer.of(number * 8 + 2, bytes.length), bytes]);
  };
  const text = (value: string) => Buffer.from(value);
  const options = [Buffer.of(8, 5), field(2, field(1, text('u'))), field(5, text('All'))];
  const protobuf = Buffer.concat([text('k8s\0'), field(1, field(2, text('DeleteOptions'))), field(2, ...options)]);
  const json = text('{"gracePeriodSeconds":5,"dryRun":["All"],"preconditions":{"uid":"u"}}');
  const expected = { gracePeriodSeconds: 5n, dryRun: true, uid: 'u', resourceVersion: '' };
  for (const body of [protobuf, json]) expect(readDeletion(body, new URLSearchParams())).toEqual(expected);
  expect(readDeletion(text(''), new URLSearchParams('dryRun=All&gracePeriodSeconds=5'))).toEqual({
    ...expected,
    uid: '',
  });
  for (const body of [protobuf.subarray(0, -1), text('dryRun: [All]'), text('{"dryRun":"All"}')])
    expect(() => readDeletion(body, new URLSearchParams())).toThrow('not valid DeleteOptions');
});
