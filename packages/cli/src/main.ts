import { buildProgram } from './program.ts';
import { closeHubs } from './shell/connection.ts';
import { reportFailure } from './shell/exit.ts';

// A reader such as `head` may leave early. That is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  process.exit(error.code === 'EPIPE' ? undefined : reportFailure(error));
});

try {
  await buildProgram().parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
} finally {
  closeHubs();
}
