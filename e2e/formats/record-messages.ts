// Turns what tap.js has noted into samples, each with its meaning by the recorded commit's own .proto files.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createFileRegistry, fromBinary, toJson, type FileRegistry, type JsonValue } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { ChunkJoiner, type Chunk } from '@skein/common';
import { scratchDirectory } from '@skein/sandbox';
import { ROOT } from '../support/paths.ts';

export interface MessageSample {
  type: string;
  base64: string;
  json: JsonValue;
}

interface Tapped {
  call: string;
  path: string;
  side: 'input' | 'output';
  base64: string;
}

/** A gRPC message follows a flag and its length. */
const PREFIX_BYTES = 5;

function protocolOf(commit: string): FileRegistry {
  const folder = scratchDirectory('proto');
  execFileSync('tar', ['-x', '-C', folder], {
    input: execFileSync('git', ['archive', commit, 'proto'], { cwd: ROOT }),
  });
  const built = execFileSync(join(ROOT, 'node_modules/.bin/buf'), ['build', join(folder, 'proto'), '-o', '-']);
  return createFileRegistry(fromBinary(FileDescriptorSetSchema, built));
}

function* frames(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length;) {
    const end = at + PREFIX_BYTES + bytes.readUInt32BE(at + 1);
    yield bytes.subarray(at + PREFIX_BYTES, end);
    at = end;
  }
}

/** The longest message of each kind, which has the most fields. */
export function messageSamples(commit: string, tapFile: string): Record<string, MessageSample> {
  const protocol = protocolOf(commit);
  const tapped: Tapped[] = readFileSync(tapFile, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const samples: Record<string, MessageSample> = {};
  for (const pieces of Map.groupBy(tapped, ({ call, side }) => `${call} ${side}`).values()) {
    const [{ path, side }] = pieces as [Tapped];
    const [, service = '', name] = path.split('/');
    const outer = protocol.getService(service)?.methods.find((method) => method.name === name)?.[side];
    const inner =
      name === 'Sync' ? protocol.getMessage(`skein.v1.${side === 'input' ? 'Agent' : 'Hub'}Message`) : undefined;
    if (!outer) throw new Error(`${commit} has no method ${path}`);
    const joiner = new ChunkJoiner(Infinity);
    for (const frame of frames(Buffer.concat(pieces.map(({ base64 }) => Buffer.from(base64, 'base64'))))) {
      const bytes = inner ? joiner.add(fromBinary(outer, frame) as unknown as Chunk) : frame;
      if (!bytes) continue;
      const schema = inner ?? outer;
      const json = toJson(schema, fromBinary(schema, bytes));
      const kind = inner ? `${schema.name}.${Object.keys(json as object)[0]}` : schema.name;
      const base64 = Buffer.from(bytes).toString('base64');
      if (base64.length >= (samples[kind]?.base64.length ?? 0)) samples[kind] = { type: schema.typeName, base64, json };
    }
  }
  return samples;
}
