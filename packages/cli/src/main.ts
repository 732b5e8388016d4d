import { buildProgram } from './program.ts';
import { closeHubs } from './shell/connection.ts';
import { reportFailure } from './shell/exit.ts';
import { complete } from './verbs/completion/complete.ts';

// A reader such as `head` may leave early. That is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  process.exit(error.code === 'EPIPE' ? undefined : reportFailure(error));
});

try {
  const [first, ...rest] = process.argv.slice(2);
  // Completion bypasses the parser, which would refuse a half-typed command line.
  await (first === '__complete' ? complete(buildProgram(), rest) : buildProgram().parseAsync());
} catch (error) {
  process.exitCode = reportFailure(error);
} finally {
  closeHubs();
}
