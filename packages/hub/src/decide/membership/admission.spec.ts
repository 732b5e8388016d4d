import { status } from '@grpc/grpc-js';
import { describe, expect, it } from '@jest/globals';
import { ANNOTATIONS, hashTokenSecret, type MemberCluster, type TokenRecord } from '@skein/common';
import { admit, checkToken } from './admission.ts';

const token = { id: 'aaaaaaaa', secret: 'right', pin: '' };
const join = { token, clusterName: 'east', enrolment: 'key' };
const record: TokenRecord = {
  format: 1,
  secretHash: hashTokenSecret('right'),
  expiresAt: '1970-01-01T00:00:10Z',
  uses: 1,
  usedBy: [],
  labels: {},
};

function cluster(enrolment?: string, joinedWith?: string, deletionTimestamp?: string): MemberCluster {
  const annotations = { [ANNOTATIONS.enrolment]: enrolment, [ANNOTATIONS.joinedWith]: joinedWith };
  return { metadata: { name: 'east', annotations, deletionTimestamp } } as MemberCluster;
}

function outcome(decide: () => unknown): unknown {
  try {
    return decide();
  } catch (error) {
    return status[(error as { code: status }).code];
  }
}

describe('checkToken', () => {
  it('accepts a token until the moment it expires', () => {
    expect(checkToken(token, record, 9999)).toBe(record);
    expect(() => checkToken(token, record, 10_000)).toThrow(/expired/);
  });

  it('tells a guesser nothing about the token', () => {
    expect(() => checkToken({ ...token, secret: 'wrong' }, record, 10_000)).toThrow(/wrong or has been deleted/);
  });

  it.each([{ expiresAt: 'never' }, { secretHash: '' }, { secretHash: undefined }])(
    'refuses a record with %j',
    (damage) => {
      expect(outcome(() => checkToken(token, { ...record, ...damage } as TokenRecord, 0))).toBe('UNAUTHENTICATED');
    },
  );
});

describe('admit', () => {
  const bound = { clusterName: 'east' };
  it.each<[string, Partial<TokenRecord>, string[], MemberCluster | undefined, string]>([
    ['a new name', {}, [], undefined, 'enrol'],
    ['a token for another name', { clusterName: 'west' }, [], undefined, 'PERMISSION_DENIED'],
    ['a spent token', {}, ['west/other'], undefined, 'UNAUTHENTICATED'],
    ['a token whose count is damaged', { uses: undefined }, [], undefined, 'UNAUTHENTICATED'],
    ['a name in use', {}, [], cluster('other', 'bbbbbbbb'), 'ALREADY_EXISTS'],
    ['a name in use by the same key', {}, [], cluster('key', 'bbbbbbbb'), 'ALREADY_EXISTS'],
    ['a name made ahead by a user', {}, [], cluster(), 'ALREADY_EXISTS'],
    ['a name in use, with a bound token', bound, [], cluster('other', 'bbbbbbbb'), 'enrol'],
    ['a name being deleted', bound, [], cluster('other', 'bbbbbbbb', 'now'), 'ALREADY_EXISTS'],
    ['the same key again', {}, ['east/key'], cluster('key', token.id), 'repeat'],
    ['the same key after a deletion', { uses: 9 }, ['east/key'], undefined, 'UNAUTHENTICATED'],
    ['the same key after it was replaced', { ...bound, uses: 9 }, ['east/key'], cluster('other'), 'UNAUTHENTICATED'],
  ])('%s', (_, changes, uses, existing, expected) => {
    expect(outcome(() => admit(join, { ...record, ...changes }, new Set(uses), existing))).toBe(expected);
  });
});
