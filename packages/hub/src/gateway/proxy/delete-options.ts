import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { parseJson } from '@skein/kube';
import { badRequest } from './exchange.ts';

/** What Kubernetes puts before a body in protobuf. */
const PROTOBUF_PREFIX = Buffer.from('k8s\0');

export interface Deletion {
  gracePeriodSeconds: bigint | undefined;
  dryRun: boolean;
  uid: string;
  resourceVersion: string;
}

interface DeleteOptions {
  gracePeriodSeconds?: bigint | number | string | null | undefined;
  dryRun?: unknown[] | null;
  preconditions?: { uid?: string | null; resourceVersion?: string | null } | null;
}

/** A message's numbers and byte strings, by field number. */
function fieldsOf(bytes: Uint8Array | bigint | undefined): Map<number, Uint8Array | bigint> {
  const fields = new Map<number, Uint8Array | bigint>();
  for (const reader = new BinaryReader(bytes instanceof Uint8Array ? bytes : Buffer.of()); reader.pos < reader.len;) {
    const [number, type] = reader.tag();
    fields.set(number, type === WireType.Varint ? BigInt(reader.int64()) : reader.bytes());
  }
  return fields;
}

/** Go's typed clients send protobuf. The numbers are those of `runtime.Unknown` and `DeleteOptions`. */
function fromProtobuf(bytes: Uint8Array): DeleteOptions {
  const options = fieldsOf(fieldsOf(bytes).get(2));
  const [uid, resourceVersion] = [1, 2].map((number) =>
    new TextDecoder().decode(fieldsOf(options.get(2)).get(number) as Uint8Array | undefined),
  );
  const gracePeriodSeconds = options.get(1) as bigint | undefined;
  return { gracePeriodSeconds, dryRun: options.has(5) ? ['All'] : [], preconditions: { uid, resourceVersion } };
}

/** Options that cannot be read refuse the deletion, since they may have asked for a dry run. */
export function readDeletion(body: Buffer, query: URLSearchParams): Deletion {
  try {
    const options = body.subarray(0, 4).equals(PROTOBUF_PREFIX)
      ? fromProtobuf(body.subarray(4))
      : parseJson<DeleteOptions>(body.toString() || '{}');
    const grace = options.gracePeriodSeconds ?? query.get('gracePeriodSeconds');
    if (!Array.isArray(options.dryRun ?? []) || !/^-?\d{1,18}$/.test(String(grace ?? 0))) throw new Error('malformed');
    return {
      gracePeriodSeconds: grace === null ? undefined : BigInt(grace),
      dryRun: query.has('dryRun') || Boolean(options.dryRun?.length),
      uid: String(options.preconditions?.uid ?? ''),
      resourceVersion: String(options.preconditions?.resourceVersion ?? ''),
    };
  } catch {
    throw badRequest('the options of the deletion are not valid DeleteOptions');
  }
}
