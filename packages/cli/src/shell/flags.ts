import { parseDurationMs } from '@skein/common';
import { messageOf } from '@skein/kube';
import { InvalidArgumentError, Option } from 'commander';

export function outputFlag(...formats: string[]): Option {
  return new Option('-o, --output <FORMAT>', 'output format').choices(formats);
}

export function yesFlag(): Option {
  return new Option('-y, --yes', 'do not ask for confirmation');
}

/** Repeatable. Its value is `filename: string[] | undefined`. */
export function filesFlag(description: string): Option {
  return new Option(
    '-f, --filename <FILE>',
    `${description}; a folder, or - for standard input (repeatable)`,
  ).argParser(collect);
}

/** The parser of a repeatable flag. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Turns a parser's error into a usage error that names the flag. */
export function parsedBy<T>(parse: (text: string) => T): (text: string) => T {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

/** Its value is in milliseconds. */
export function durationFlag(syntax: string, description: string, fallback: string): Option {
  const parse = (text: string): number => (text === '0' ? 0 : parseDurationMs(text));
  return new Option(syntax, description).argParser(parsedBy(parse)).default(parse(fallback), fallback);
}

/** For `addHelpText('after', ...)`: what an example does, then its words after `kubectl skein`. */
export function examples(commands: Record<string, string>): string {
  const blocks = Object.entries(commands).map(([purpose, words]) => `  # ${purpose}\n  kubectl skein ${words}`);
  return `\nExamples:\n${blocks.join('\n\n')}`;
}
