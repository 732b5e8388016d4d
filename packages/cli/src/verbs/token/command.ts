import { formatAddress, parseAddress, parseDnsLabel, withVariable } from '@skein/common';
import { Option, type Command } from 'commander';
import { connect } from '../../shell/connection.ts';
import { collect, durationFlag, examples, outputFlag, parsedBy, yesFlag } from '../../shell/flags.ts';
import { createToken, parseUses, type CreateOptions } from './create.ts';
import { deleteTokens } from './delete.ts';
import { listTokens } from './list.ts';

export function registerToken(program: Command): void {
  const token = program
    .command('token')
    .description('create, list and delete the tokens that clusters join with')
    .addHelpText('after', examples({ 'Let a cluster join as east': 'token create --cluster-name east' }));

  const create = token
    .command('create')
    .description('make a join token, and print the command that installs an agent with it')
    .addHelpText(
      'after',
      examples({
        'Let one cluster join, with labels': 'token create --cluster-name east --label env=prod --label region=us',
        'Let 50 clusters join today, under names of their own': 'token create --uses 50 --ttl 24h -o token',
      }),
    )
    .action(async (options: CreateOptions, command: Command) => createToken((await connect(command)).client, options));
  for (const option of [
    new Option(
      '--cluster-name <NAME>',
      'the only cluster name that the token admits; needed if a member has that name',
    ).argParser(parsedBy(parseDnsLabel)),
    new Option('--label <KEY=VALUE>', 'a label for the clusters that join with it (repeatable)').argParser(collect),
    durationFlag('--ttl <DURATION>', 'how long it can be used', '1h'),
    new Option('--uses <COUNT>', 'how many joins it allows').argParser(parsedBy(parseUses)).default(1),
    new Option('--hub-address <HOST:PORT>', "the address to print (default: the hub's --advertise)").argParser(
      parsedBy((text) => formatAddress(parseAddress(text))),
    ),
    outputFlag('token'),
  ])
    create.addOption(withVariable(option));

  token
    .command('list')
    .description('list join tokens; their secrets are not stored, so they cannot be shown')
    .addOption(outputFlag('json', 'yaml', 'wide'))
    .addHelpText('after', examples({ 'See which clusters used each token': 'token list -o wide' }))
    .action(async ({ output }: { output?: 'json' | 'yaml' | 'wide' }, command: Command) =>
      listTokens((await connect(command)).client, output),
    );

  token
    .command('delete')
    .description('delete join tokens; clusters that have joined stay')
    .argument('<ID...>', 'an ID from "token list", or a whole token')
    .addOption(yesFlag())
    .addHelpText('after', examples({ 'Withdraw a token that has leaked': 'token delete 3f9a1c07' }))
    .action(async (ids: string[], options: { yes?: boolean }, command: Command) =>
      deleteTokens((await connect(command)).client, ids, options),
    );
}
