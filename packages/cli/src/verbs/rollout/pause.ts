import { describePlacement } from '@skein/common';
import { editPlacement } from '../../fleet/edit.ts';
import type { Hub } from '../../shell/connection.ts';
import { print } from '../../shell/output.ts';

export async function setPaused({ client }: Hub, key: string, paused: boolean): Promise<void> {
  const changed = await editPlacement(client, key, ({ spec }) =>
    (spec.paused ?? false) === paused ? undefined : { spec: { paused } },
  );
  const [done, needless] = paused ? ['paused', 'already paused'] : ['resumed', 'is not paused'];
  print(`${describePlacement(key)} ${changed ? done : needless}`);
}
