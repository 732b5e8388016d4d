import { CAPABILITIES, type Placement } from '@skein/common';
import type { Member } from '../../model/member.ts';

/**
 * Whether the member's agent would ignore the placement's service account, and write with its own rights. Such an agent
 * is not told of the placement, so it neither applies it nor repairs what it has of it.
 */
export function wouldIgnoreAccount({ spec }: Placement, { capabilities }: Member): boolean {
  return spec.sync?.serviceAccountName !== undefined && capabilities?.includes(CAPABILITIES.tenancy) === false;
}
