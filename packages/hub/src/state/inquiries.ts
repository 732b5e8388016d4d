import type { CapacityAnswers } from '@skein/common';
import { Topic } from '@skein/kube';
import { isSameQuestions, readAnswer, type Questions } from '../model/capacity.ts';
import type { Member, Members } from '../model/member.ts';

/** Keeps each member's open questions about room, and its answers. None of this is stored: a new leader asks again. */
export class Inquiries {
  /** A placement has other questions for a member, or none any more. */
  readonly asked = new Topic<{ member: Member; placement: string }>();
  /** Gives the placement's key. */
  readonly answered = new Topic<string>();
  readonly #members: Pick<Members, 'get'>;
  /** By placement key: the clusters that it asks. */
  readonly #open = new Map<string, string[]>();

  constructor(members: Pick<Members, 'get'>) {
    this.#members = members;
  }

  /** Replaces the placement's questions. */
  ask(placement: string, byCluster: Questions = new Map()): void {
    for (const name of new Set([...(this.#open.get(placement) ?? []), ...byCluster.keys()])) {
      const [member, questions] = [this.#members.get(name), byCluster.get(name)];
      const before = member?.inquiries.get(placement);
      if (!member || (questions && isSameQuestions(questions, before?.questions))) continue;
      if (!questions) member.inquiries.delete(placement);
      else member.inquiries.set(placement, { questions, askedAtMs: Date.now(), answers: before?.answers ?? new Map() });
      this.asked.emit({ member, placement });
    }
    if (byCluster.size > 0) this.#open.set(placement, [...byCluster.keys()]);
    else this.#open.delete(placement);
  }

  /** Only what was asked is kept, which bounds what an agent can make the hub hold. */
  take(member: Member, { placement, answers }: CapacityAnswers): void {
    const inquiry = member.inquiries.get(placement);
    if (!inquiry) return;
    const asked = new Set(inquiry.questions.map(({ key }) => key));
    inquiry.answers = new Map(answers.filter(({ key }) => asked.has(key)).map((each) => [each.key, readAnswer(each)]));
    this.answered.emit(placement);
  }
}
