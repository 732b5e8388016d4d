import { createLog, runServer, VERSION } from '@skein/common';
import { Command } from 'commander';
import { addFlags, checkFlags, type HubFlags } from './runtime/flags.ts';
import { Hub } from './runtime/hub.ts';

const command = addFlags(new Command('skein-hub'))
  .description('Places the objects of one API server on member clusters, and reports their status back.')
  .version(VERSION)
  .parse();
const flags = command.opts<HubFlags>();
const fault = checkFlags(flags);
if (fault) command.error(`error: ${fault}`);

const log = createLog(flags.logLevel);
await runServer(flags.httpListen, log, new Hub(flags, log));
