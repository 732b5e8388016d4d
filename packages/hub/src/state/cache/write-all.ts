import { isApiError } from '@skein/kube';
import pLimit from 'p-limit';

/**
 * Writes each item, a few at a time, and rejects with the first failure only when no write is under way: a retry must
 * not run beside the rest of this try. A write that is refused holds up no other. Once one gets no answer, no more start.
 */
export async function writeAll<T>(items: Iterable<T>, write: (item: T) => Promise<unknown>): Promise<void> {
  const errors: unknown[] = [];
  let answering = true;
  await pLimit(WRITES_AT_ONCE).map(items, async (item) => {
    try {
      if (answering) await write(item);
    } catch (error) {
      errors.push(error);
      answering &&= isApiError(error);
    }
  });
  if (errors.length > 0) throw errors[0];
}

/** How many writes one placement has under way at once. */
export const WRITES_AT_ONCE = 16;
