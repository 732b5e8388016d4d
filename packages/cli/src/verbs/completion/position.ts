import type { Command, Option } from 'commander';

/** Where the cursor stands on a command line. */
export interface Position {
  command: Command;
  /** The command's arguments so far. */
  operands: string[];
  /** The values of the flags so far, by attribute name. */
  flags: Record<string, string>;
  /** Set when the word under the cursor is this flag's value. */
  pendingFlag?: Option | undefined;
}

/** The command's own flags, followed by the program's. */
export function optionsOf(command: Command): Option[] {
  return [...command.options, ...(command.parent ? optionsOf(command.parent) : [])].filter(({ hidden }) => !hidden);
}

/** `words` are those before the one under the cursor. */
export function locate(program: Command, words: readonly string[]): Position {
  const at: Position = { command: program, operands: [], flags: {} };
  for (const word of words.flatMap((each) => /^(--[^=]+)=(.*)$/.exec(each)?.slice(1) ?? [each])) {
    const verb = at.command.commands.find((command) => command.name() === word);
    // bash splits --flag=value into three words.
    if (word === '=') continue;
    if (at.pendingFlag) {
      at.flags[at.pendingFlag.attributeName()] = word;
      at.pendingFlag = undefined;
    } else if (word.startsWith('-')) {
      at.pendingFlag = optionsOf(at.command).find(
        ({ short, long, required }) => required && (short === word || long === word),
      );
    } else if (verb) at.command = verb;
    else at.operands.push(word);
  }
  return at;
}
