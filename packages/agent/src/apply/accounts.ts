import { parsePlacementKey, serviceAccountUser } from '@skein/common';
import type { Owner } from '../inventory/model.ts';
import type { ApplyContext } from './context.ts';

type Accounts = Pick<ApplyContext, 'inventory' | 'defaultServiceAccount'>;
type Placed = Pick<Owner, 'placement' | 'serviceAccountName'>;

/** The user that this owner's writes are made as. `undefined` means the agent's own rights. */
export function accountOf({ inventory, defaultServiceAccount }: Accounts, owner: Placed): string | undefined {
  const { namespace } = parsePlacementKey(owner.placement);
  const accepted = inventory.assignments.get(owner.placement);
  // An orphan may outlive its assignment, so it carries the account that it was last written as.
  const remembered = accepted?.digest ? undefined : owner.serviceAccountName;
  const name = accepted?.policy.sync.serviceAccountName ?? remembered ?? defaultServiceAccount;
  return namespace && name ? serviceAccountUser(namespace, name) : undefined;
}

/** The context in which to write or delete for this owner, and to read whatever it is then told about. */
export function asOwner(context: ApplyContext, owner: Placed): ApplyContext {
  const account = accountOf(context, owner);
  return account ? { ...context, client: context.client.as(account) } : context;
}
