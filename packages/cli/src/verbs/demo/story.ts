import type { Fleet, FleetOptions } from '@skein/sandbox';
import { print } from '../../shell/output.ts';
import { paint } from '../../shell/terminal.ts';
import type { Workspace } from './workspace.ts';

/** What the demo does with its fleet. It needs nobody at the keyboard. */
export interface Story {
  /** What it needs of the fleet, over the demo's usual options. */
  fleet?: Partial<FleetOptions>;
  /** The fleet goes on running afterwards, until Ctrl-C. Otherwise the demo ends with the story. */
  staysUp?: boolean;
  /** Rejects if anything turns out otherwise than the story says. */
  tell(workspace: Workspace, fleet: Fleet): Promise<void>;
}

/** Starts what a story needs before the fleet. All of that must end once `signal` is aborted. */
export type PrepareStory = (signal: AbortSignal) => Promise<Story>;

/** Prints a command line and what it printed, as a terminal would show them. */
export function printCommand(commandLine: string, output: string | undefined): void {
  print('\n', paint('strong', `$ ${commandLine}`), output ? `\n${output}` : '');
}
