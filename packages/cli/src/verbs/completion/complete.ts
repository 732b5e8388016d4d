import { MEMBER_CLUSTERS, PLACEMENTS } from '@skein/common';
import { NAMESPACES, type ResourceRef } from '@skein/kube';
import type { Command } from 'commander';
import { resolveType } from '../../fleet/target.ts';
import { connectWith, type Hub } from '../../shell/connection.ts';
import { print } from '../../shell/output.ts';
import { locate, optionsOf, type Position } from './position.ts';

/** The last line of an answer, in kubectl's protocol. */
const DIRECTIVES = { files: ':0', words: ':4', prefixes: ':6' };
const PATIENCE_MS = 3000;
const COMMON_TYPES = [
  'placement',
  'clusterplacement',
  'deployment',
  'statefulset',
  'daemonset',
  'job',
  'cronjob',
  'service',
  'configmap',
  'secret',
];

async function namesOf({ client, namespace }: Hub, resource: ResourceRef): Promise<string[]> {
  const objects = await client.list(resource, { namespace, metadataOnly: true });
  return objects.map(({ metadata }) => metadata.name);
}

async function objectWords({ command, operands, flags }: Position, current: string): Promise<string[]> {
  const [type = ''] = (operands[0] ?? current).split('/');
  if (operands.length > 1 || operands[0]?.includes('/')) return [];
  if (operands.length === 0 && !current.includes('/')) {
    if (command.parent?.name() !== 'rollout') return [...COMMON_TYPES, 'cluster'].map((name) => `${name}/`);
    const names = await namesOf(await connectWith(flags), PLACEMENTS);
    return [...names.map((name) => `placement/${name}`), 'clusterplacement/'];
  }
  const hub = await connectWith(flags);
  const names = await namesOf(hub, await resolveType(hub, type));
  return operands.length === 0 ? names.map((name) => `${type}/${name}`) : names;
}

/** Candidates, each with an optional description after a tab. `undefined` asks the shell for file names. */
async function candidates(at: Position, current: string): Promise<string[] | undefined> {
  const { command, pendingFlag, operands, flags } = at;
  if (!pendingFlag && current.startsWith('-'))
    return optionsOf(command).map(({ long, description }) => `${long}\t${description}`);
  if (!pendingFlag && command.commands.length > 0)
    return command.commands.map((verb) => `${verb.name()}\t${verb.summary() || verb.description()}`);

  const last = command.registeredArguments.at(-1);
  const wanted = pendingFlag ?? command.registeredArguments[operands.length] ?? (last?.variadic ? last : undefined);
  if (wanted?.argChoices) return wanted.argChoices;
  const name = wanted?.name().toLowerCase() ?? '';
  if (name === 'namespace') return namesOf(await connectWith(flags), NAMESPACES);
  if (name === 'cluster' || name === 'cluster-name') return namesOf(await connectWith(flags), MEMBER_CLUSTERS);
  if (name === 'object' || name === 'placement') return objectWords(at, current);
  return /file|dir/i.test(pendingFlag?.flags ?? name) ? undefined : [];
}

/** Answers a shell, or kubectl, for the last of `words`. A hub that fails or is slow gives no candidates, and no error. */
export async function complete(program: Command, words: readonly string[]): Promise<void> {
  const current = words.at(-1) ?? '';
  const giveUp = setTimeout(() => {
    print(DIRECTIVES.words);
    process.exit(0);
  }, PATIENCE_MS);
  const found = await candidates(locate(program, words.slice(0, -1)), current).catch(() => []);
  clearTimeout(giveUp);
  // A shell pastes a candidate into the command line, and some kinds allow almost any name.
  const matching = found?.filter((line) => line.startsWith(current) && /^[\w./:-]+(\t|$)/.test(line));
  for (const line of matching ?? []) print(line);
  if (!matching) print(DIRECTIVES.files);
  else
    print(matching.length > 0 && matching.every((line) => line.endsWith('/')) ? DIRECTIVES.prefixes : DIRECTIVES.words);
}
