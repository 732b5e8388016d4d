import { parseDnsLabel, parseDurationMs } from '@skein/common';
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

export function allNamespacesFlag(): Option {
  return new Option('-A, --all-namespaces', 'Placements of all namespaces');
}

export function selectorFlag(): Option {
  return new Option('-l, --selector <LABELS>', 'only Placements with these labels, such as team=shop');
}

/** Its value is `clusterName`. */
export function clusterFlag(description: string): Option {
  return new Option('--cluster-name <NAME>', description).argParser(parsedBy(parseDnsLabel));
}

/** The same, but it also takes a cluster of a region. */
export function leafFlag(description: string): Option {
  const parse = (text: string): string => {
    const names = text.split('/');
    if (names.length > 2) throw new Error('Give NAME, or REGION/CLUSTER.');
    return names.map(parseDnsLabel).join('/');
  };
  return new Option('--cluster-name <NAME>', `${description}; REGION/CLUSTER for one in a region`).argParser(
    parsedBy(parse),
  );
}

/** Its value is `timeout`, in milliseconds. {@link deadline} turns it into a signal. */
export function timeoutFlag(fallback: string): Option {
  return durationFlag('--timeout <DURATION>', 'how long to wait; 0 for as long as it takes', fallback);
}

export function deadline(timeoutMs: number): AbortSignal | undefined {
  return timeoutMs > 0 ? AbortSignal.timeout(Math.min(Math.ceil(timeoutMs), 2 ** 31 - 1)) : undefined;
}
