import type { Command } from 'commander';
import { readOwners } from '../../fleet/placed-object.ts';
import { directReader } from '../../fleet/reader.ts';
import { placementWords } from '../../fleet/records.ts';
import { resolveTarget } from '../../fleet/target.ts';
import { connect, type Hub } from '../../shell/connection.ts';
import { invalid } from '../../shell/exit.ts';
import { examples, outputFlag, parsedBy, timeoutFlag, yesFlag } from '../../shell/flags.ts';
import { approve } from './approve.ts';
import { history } from './history.ts';
import { setPaused } from './pause.ts';
import { retry } from './retry.ts';
import { rolloutStatus } from './status.ts';
import { undo } from './undo.ts';
import { unpin } from './unpin.ts';

function revisionNumber(text: string): number {
  if (!/^[1-9]\d{0,9}$/.test(text)) throw new Error('A revision is a number from 1 up.');
  return Number(text);
}

/**
 * Revisions belong to a placement. A verb that only reads also takes an object that just one placement holds. One that
 * writes does not, since it would touch the placement's other objects unannounced.
 */
async function placementKey(hub: Hub, words: string[], writes: boolean): Promise<string> {
  const target = await resolveTarget(
    hub,
    words.length === 1 && !words[0]?.includes('/') ? ['placement', ...words] : words,
  );
  if (target.type === 'placement') return target.key;
  const owners =
    target.type === 'object' ? (await readOwners(directReader(hub.client), target)).owners.map(({ key }) => key) : [];
  if (owners[0] && owners.length === 1 && !writes) return owners[0];
  const instead = owners.length > 0 ? owners.map(placementWords).join(' or ') : 'placement/NAME';
  throw invalid(`a rollout is of a whole Placement: name ${instead} instead of ${words.join('/')}`);
}

export function registerRollout(program: Command): void {
  const rollout = program
    .command('rollout')
    .description("follow and steer a Placement's revisions")
    .addHelpText('after', examples({ 'Wait until the latest revision is everywhere': 'rollout status placement/web' }));

  function verb<Options>(
    name: string,
    writes: boolean,
    run: (hub: Hub, key: string, options: Options) => Promise<void>,
  ): Command {
    return rollout
      .command(name)
      .argument('<PLACEMENT...>', 'such as placement/web or clusterplacement/base')
      .action(async (words: string[], options: Options, command: Command) => {
        const hub = await connect(command);
        await run(hub, await placementKey(hub, words, writes), options);
      });
  }

  verb('status', false, rolloutStatus)
    .description('follow a rollout stage by stage; exit with 0 once it is done, 1 if it stalls')
    .option('-w, --watch', 'wait for the end', true)
    .option('--no-watch', 'look once, and exit with 1 unless it is done')
    .addOption(timeoutFlag('0'))
    .addHelpText('after', examples({ 'As a step of a pipeline': 'rollout status placement/web --timeout 15m' }));

  verb('history', false, history)
    .description('list the revisions that are kept, and what changed in each')
    .addOption(outputFlag('json', 'yaml', 'wide'))
    .addHelpText('after', examples({ 'Find a revision to go back to': 'rollout history placement/web' }));

  verb('pause', true, (hub, key) => setPaused(hub, key, true))
    .description('keep each cluster at the revision that it has')
    .addHelpText('after', examples({ 'Hold back changes during an incident': 'rollout pause placement/web' }));

  verb('resume', true, (hub, key) => setPaused(hub, key, false))
    .description('let a paused rollout go on')
    .addHelpText('after', examples({ 'Let changes through again': 'rollout resume placement/web' }));

  verb('approve', true, approve)
    .description(
      'let the latest revision pass a waiting stage, or go on without a failed cluster that has left its stage',
    )
    .option('--stage <NAME>', 'the stage, which may be one still to come (default: the one that waits)')
    .option('--revision <NUMBER>', 'refuse unless this is the latest revision', parsedBy(revisionNumber))
    .addHelpText(
      'after',
      examples({
        'Approve the stage that waits': 'rollout approve placement/web',
        'Approve only the revision that you tested': 'rollout approve placement/web --stage canary --revision 7',
      }),
    );

  verb('retry', true, retry)
    .description('run failed hooks or checks again')
    .addHelpText(
      'after',
      examples({ 'Run a failed migration again, once its database is back': 'rollout retry placement/shop' }),
    );

  verb('undo', true, undo)
    .description('bring back an earlier revision; each object stays pinned to it until it changes on the hub')
    .option('--to-revision <NUMBER>', 'the revision (default: the one before the latest)', parsedBy(revisionNumber))
    .addOption(yesFlag())
    .addOption(timeoutFlag('1m'))
    .addHelpText(
      'after',
      examples({
        'Go back one revision': 'rollout undo placement/web',
        'Go back to revision 3': 'rollout undo placement/web --to-revision 3',
      }),
    );

  verb('unpin', true, unpin)
    .description("end an undo or a rollback, and roll out the hub's objects as they are")
    .addOption(yesFlag())
    .addOption(timeoutFlag('1m'))
    .addHelpText('after', examples({ 'After a rollback, try the same content again': 'rollout unpin placement/web' }));
}
