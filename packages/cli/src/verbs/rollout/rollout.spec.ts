import { describe, expect, test } from '@jest/globals';
import { ANNOTATIONS, type Placement } from '@skein/common';
import { approval } from './approve.ts';
import { outcomeOf } from './status.ts';

function placement(status: object, annotations: Record<string, string> = {}): Placement {
  const stages = [{ name: 'canary', approval: 'Manual' }, { name: 'eu', approval: 'Manual' }, { name: 'us' }];
  const metadata = { namespace: 'shop', name: 'web', generation: 2, annotations };
  return {
    metadata,
    spec: { rollout: { stages } },
    status: { observedGeneration: 2, revision: 7, ...status },
  } as unknown as Placement;
}

describe('the outcome of a rollout', () => {
  const is = (type: string) => ({ conditions: [{ type, status: 'True' }] });
  test.each([
    ['done', 'when Ready', placement(is('Ready'))],
    ['stalled', 'when Stalled', placement(is('Stalled'))],
    ['going', 'with no conditions', placement({})],
    ['going', 'when Ready is about an earlier spec', placement({ ...is('Ready'), observedGeneration: 1 })],
    ['going', 'when Ready is from before an undo', placement(is('Ready'), { [ANNOTATIONS.undo]: '7/5' })],
    ['going', 'when Stalled is from before an undo', placement(is('Stalled'), { [ANNOTATIONS.undo]: '7/5' })],
    ['done', 'once the undo has its revision', placement(is('Ready'), { [ANNOTATIONS.undo]: '6/5' })],
  ])('is %s %s', (outcome, _, given) => {
    expect(outcomeOf(given)).toBe(outcome);
  });
});

describe('an approval', () => {
  const waiting = {
    rollout: {
      stages: [
        { name: 'canary', phase: 'Complete' },
        { name: 'eu', phase: 'AwaitingApproval' },
      ],
    },
  };

  test("is for the stage that waits, keeps this revision's others and drops older ones", () => {
    expect(approval(placement(waiting, { [ANNOTATIONS.approved]: '6/eu, 7/canary,77/eu' }), {}).annotation).toBe(
      '7/canary,7/eu',
    );
  });

  test('passes a stage without evidence, whether or not it is Manual', () => {
    const rollout = { stages: [{ name: 'us', phase: 'AwaitingApproval', reason: 'NoEvidence' }] };
    expect(approval(placement({ rollout }), {}).annotation).toBe('7/us');
  });

  const halted = { stages: [{ name: 'canary', phase: 'Halted' }] };

  test('of a halt is the one that the halt asks for', () => {
    const halt = { approval: 'canary/2', clusters: [{ name: 'east', left: true }] };
    expect(approval(placement({ rollout: halted, halt }, { [ANNOTATIONS.approved]: '7/canary' }), {})).toEqual({
      what: 'revision 7 may go on, although it failed on east',
      annotation: '7/canary,7/canary/2',
    });
  });

  test.each([
    [placement(waiting), { revision: 6 }, 'is 7, not 6'],
    [placement(waiting), { stage: 'asia' }, 'those are: canary, eu, us'],
    [placement({ rollout: halted }), {}, 'which no approval passes'],
    [placement({}), {}, 'waits for approval now'],
  ])('is refused when it is not what the user saw (%#)', (given, options, message) => {
    expect(() => approval(given, options)).toThrow(message);
  });
});
