import { ANNOTATIONS, describePlacement } from '@skein/common';
import { editPlacement } from '../../fleet/edit.ts';
import type { Hub } from '../../shell/connection.ts';
import { print } from '../../shell/output.ts';

export async function retry({ client }: Hub, key: string): Promise<void> {
  await editPlacement(client, key, () => ({ annotations: { [ANNOTATIONS.retry]: new Date().toISOString() } }));
  print(`${describePlacement(key)} runs its failed hooks and checks again`);
}
