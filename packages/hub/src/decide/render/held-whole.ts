import { findRendered } from '../../model/works.ts';
import { generateWorks, type Generated, type GenerateInput } from './render.ts';

/**
 * Works for a cluster that has refused a restored hub's content. An earlier release may have sent it whole counts, and
 * only its Works said so, which a backup lacks. So an object gets whole counts if that is exactly what the cluster holds.
 */
export async function generateAsHeld(
  input: GenerateInput,
  heldDigest: (key: string) => string | undefined,
): Promise<Generated> {
  const isHeld = ({ works }: Generated, key: string): boolean =>
    heldDigest(key) !== undefined && findRendered(works, key)?.digest === heldDigest(key);
  const divided = await generateWorks(input);
  const counts = [...(input.counts ?? [])];
  if (counts.every(([key]) => isHeld(divided, key))) return divided;
  const whole = await generateWorks({ ...input, counts: new Map() });
  const toDivide = counts.filter(([key]) => isHeld(divided, key) || !isHeld(whole, key));
  return generateWorks({ ...input, counts: new Map(toDivide) });
}
