import { create } from '@bufbuild/protobuf';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { ObjectReportSchema, type MemberCluster } from '@skein/common';
import type { Member } from '../model/member.ts';
import { Fleet } from './fleet.ts';

let fleet: Fleet;
let members: Member[];

function setLive(member: Member, live: boolean): void {
  fleet.reassess(Object.assign(member, { link: live ? { congested: false, send() {} } : undefined, complete: live }));
}

const failingForMs = (member: Member) => Date.now() - (fleet.failingSinceMs(member) ?? Date.now());

beforeEach(() => {
  jest.useFakeTimers();
  fleet = new Fleet(1000);
  members = ['east', 'west', 'north'].map((name) => fleet.add({ metadata: { name } } as MemberCluster));
  for (const member of members) setLive(member, true);
});

afterEach(() => {
  fleet.stop();
  jest.useRealTimers();
});

test('short outages do not add up', () => {
  const [east] = members;
  for (let outage = 0; outage < 3; outage++) {
    setLive(east, false);
    jest.advanceTimersByTime(4000);
    expect([east.liveness, failingForMs(east)]).toEqual(['Silent', 4000]);
    setLive(east, true);
    expect(fleet.failingSinceMs(east)).toBeUndefined();
  }
});

test('the time for which most clusters were silent does not count', () => {
  const [east, west] = members;
  for (const member of [east, west]) setLive(member, false);
  jest.advanceTimersByTime(60_000);
  expect(fleet.failingSinceMs(east)).toBeUndefined();
  setLive(west, true);
  jest.advanceTimersByTime(500);
  expect(failingForMs(east)).toBe(500);
});

test("one member's reports and placements are bounded, and what it takes back makes room", () => {
  const [east, west] = members;
  const observedJson = Buffer.alloc(100 * 1024 * 1024);
  const report = (key: string, more: object = {}) =>
    east.take(create(ObjectReportSchema, { placement: 'shop/app', key, state: 'Leftover', observedJson, ...more }));
  for (const key of ['a', 'b', 'b']) report(key);
  expect(() => report('c')).toThrow('over the limit of 268435456 bytes');
  expect(east.leftovers).toBe(2);
  report('a', { gone: true });
  report('c', { state: 'Applied' });
  expect(east.leftovers).toBe(1);

  for (let index = 0; index < 50_000; index++) west.reportsOf(`shop/${index}`);
  expect(() => west.reportsOf('shop/more')).toThrow('too many placements');
});

test('a member counts its drifted objects as reports come and go', () => {
  const [east] = members;
  const report = (key: string, more: object) =>
    east.take(create(ObjectReportSchema, { placement: 'shop/app', key, ...more }));
  for (const key of ['a', 'b', 'b', 'c']) report(key, { state: 'Drifted' });
  expect(east.drifted).toBe(3);
  report('a', { gone: true });
  report('b', { state: 'Applied' });
  expect(east.drifted).toBe(1);
});

function takeOver(size: number) {
  fleet.stop();
  fleet = new Fleet(1000);
  const status = { conditions: [{ type: 'Ready', status: 'True' }] };
  members = Array.from({ length: size }, (_, index) =>
    fleet.add({ metadata: { name: `c${index}` }, status } as MemberCluster),
  );
}

test('a large fleet has its grace for as long as members keep arriving, and no longer', () => {
  takeOver(200);
  const arrived = jest.fn();
  fleet.arrived.listen(arrived);
  const [first, lost] = [members[0], members[199]];
  for (const member of members.slice(0, 199)) {
    jest.advanceTimersByTime(10);
    setLive(member, true);
  }
  expect([lost.liveness, first.justHeard, fleet.arriving]).toEqual(['Unheard', true, true]);
  expect(arrived).not.toHaveBeenCalled();
  jest.advanceTimersByTime(500);
  expect([lost.liveness, first.justHeard, fleet.arriving]).toEqual(['Silent', true, false]);
  expect(arrived).toHaveBeenCalledTimes(1);
  jest.advanceTimersByTime(501);
  expect(members.filter(({ justHeard }) => justHeard)).toEqual([]);
});

test('members that trickle in do not keep a lost one from turning silent', () => {
  takeOver(200);
  for (const member of members.slice(0, 17)) {
    jest.advanceTimersByTime(200);
    setLive(member, true);
  }
  expect([members[199].liveness, fleet.arriving]).toEqual(['Silent', false]);
});

test('the arrivals end with the last member, without a lull', () => {
  takeOver(200);
  const arrived = jest.fn();
  fleet.arrived.listen(arrived);
  for (const member of members) setLive(member, true);
  jest.advanceTimersByTime(1);
  expect([fleet.arriving, arrived.mock.calls.length]).toEqual([false, 1]);
});

test("a small fleet's grace does not wait for arrivals", () => {
  takeOver(3);
  jest.advanceTimersByTime(900);
  setLive(members[0], true);
  jest.advanceTimersByTime(100);
  expect(members.map(({ liveness }) => liveness)).toEqual(['Live', 'Silent', 'Silent']);
});
