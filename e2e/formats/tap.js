// Preloaded into an agent while samples are recorded: appends what passes over its gRPC calls to the file in TAP_FILE.
import { subscribe } from 'node:diagnostics_channel';
import { appendFileSync } from 'node:fs';

let calls = 0;

subscribe('http2.client.stream.created', ({ stream, headers }) => {
  const [path, call] = [headers[':path'], `${process.pid}.${++calls}`];
  if (!path.startsWith('/skein.v1.')) return;
  for (const [method, side] of Object.entries({ write: 'input', push: 'output' })) {
    const original = stream[method].bind(stream);
    stream[method] = (chunk, ...rest) => {
      const line = chunk && { call, path, side, base64: chunk.toString('base64') };
      if (line) appendFileSync(process.env.TAP_FILE, `${JSON.stringify(line)}\n`);
      return original(chunk, ...rest);
    };
  }
});
