import { findRendered } from '../../model/works.ts';
import { renderWorks, type RenderInput, type RenderResult } from './render.ts';

/**
 * Works for a cluster that has refused a restored hub's content. An earlier release may have sent it whole counts, and
 * only its Works said so, which a backup lacks. So an object gets whole counts if that is exactly what the cluster holds.
 */
export function renderAsHeld(input: RenderInput, heldDigest: (key: string) => string | undefined): RenderResult {
  const isHeld = ({ works }: RenderResult, key: string): boolean =>
    heldDigest(key) !== undefined && findRendered(works, key)?.digest === heldDigest(key);
  const divided = renderWorks(input);
  const counts = [...(input.counts ?? [])];
  if (counts.every(([key]) => isHeld(divided, key))) return divided;
  const whole = renderWorks({ ...input, counts: new Map() });
  const toDivide = counts.filter(([key]) => isHeld(divided, key) || !isHeld(whole, key));
  return renderWorks({ ...input, counts: new Map(toDivide) });
}
