import type { Command } from 'commander';
import { connect } from '../../shell/connection.ts';
import { allNamespacesFlag, clusterFlag, examples, filesFlag, outputFlag } from '../../shell/flags.ts';
import type { PreviewOptions } from './preview.ts';

function previewing(
  verb: 'render' | 'diff',
): (words: string[], options: PreviewOptions, command: Command) => Promise<void> {
  return async (words, options, command) => {
    const hub = await connect(command);
    const { showPreview } = await import('./show.ts');
    await showPreview(verb, hub, words, options);
  };
}

export function registerRender(program: Command): void {
  const verb = (name: string): Command =>
    program
      .command(name)
      .argument('[OBJECT...]', 'only this, such as deploy/web or placement/web')
      .addOption(filesFlag("objects to lay over the hub's, as if they were applied"))
      .addOption(allNamespacesFlag());

  verb('render')
    .description('print the manifests that a cluster gets, with Secret values masked')
    .addOption(clusterFlag('the cluster (needed if there are several)'))
    .addOption(outputFlag('yaml', 'json'))
    .addHelpText(
      'after',
      examples({
        'What east gets of a Placement, with its overrides': 'render placement/web -n shop --cluster-name east',
        'What it would get after applying a folder': 'render -f manifests/ --cluster-name east',
      }),
    )
    .action(previewing('render'));

  verb('diff')
    .description('show what would change on the clusters; exit with 1 if anything would')
    .addOption(clusterFlag('only this cluster'))
    .addHelpText(
      'after',
      examples({
        'What applying a file would do to each cluster': 'diff -f web.yaml',
        'What a paused or staged rollout has yet to change on west': 'diff placement/web -n shop --cluster-name west',
      }),
    )
    .action(previewing('diff'));
}
