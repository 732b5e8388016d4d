import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { parseDocuments } from './documents.ts';
import { parseObjects, readObjects } from './objects.ts';
import { decodeText } from './text.ts';

const object = (name: string) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data: { text: 'é\n}\n' },
});
const yaml = (name: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata:\n  text: |\n    é\n    }\n`;
const TWO = `${yaml('a')}---\n${yaml('b')}`;
const read = (content: string | Buffer) =>
  parseObjects(decodeText(Buffer.from(content), 'f'), 'f').map(({ value }) => value);

describe('reading objects', () => {
  test.each<[string, string | Buffer]>([
    ['several documents, some empty', `---\n# note\n---\n${TWO}---\n`],
    ['CRLF', TWO.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\ufeff${TWO}`],
    ['files with byte-order marks, joined', `\ufeff${yaml('a')}---\n\ufeff${yaml('b')}`],
    ['UTF-16', Buffer.from(`\ufeff${TWO}`, 'utf16le')],
    ['UTF-16, big-endian and with no mark', Buffer.from(TWO, 'utf16le').swap16()],
    [
      'a JSON List, indented with tabs',
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [object('a'), object('b')] }, null, '\t'),
    ],
    [
      'a typed list',
      JSON.stringify({
        apiVersion: 'v1',
        kind: 'ConfigMapList',
        items: ['a', 'b'].map((name) => ({ ...object(name), kind: undefined })),
      }),
    ],
    ['JSON objects in a row', `${JSON.stringify(object('a'))}\n${JSON.stringify(object('b'), null, 2)}`],
  ])('takes %s', (_, content) => {
    expect(read(content)).toEqual([object('a'), object('b')]);
  });

  test.each<[string | Buffer, string | RegExp]>([
    [`${yaml('a')}---\nkind: ConfigMap\n`, 'f:9: apiVersion is missing'],
    [yaml('123'), 'f:1: metadata.name must be text'],
    ['a: 1\nb:\n\tc: 2\n', /^f:3: Tabs/],
    ['a: 1\na: 2\n', /^f:2: .*unique/],
    ['{\n"a": 1\n"b": 2}', /^f:[23]: /],
    ['a: 1\nb: .inf\n', 'f:2: .inf is a number that JSON cannot hold'],
    [`\`\`\`yaml\n${yaml('a')}\`\`\`\n`, 'f:1: this is a Markdown fence'],
    [yaml('a').replace(' ', '\u00a0'), 'f:1: this line has a no-break space'],
    [`// note\n${JSON.stringify(object('a'), null, 2)}`, 'f:1: JSON has no comments'],
    [`{{- if .Values.on }}\n${yaml('a')}`, 'f:1: this looks like a template'],
    ['kind: list\nitems: []', 'f:1: this has items, so its kind should be List'],
    [yaml('"a\\nb"'), 'f:1: metadata.name has a control character'],
    ['just words', 'f:1: expected an object'],
    ['kind: List\nitems: [{kind: Pod}]', 'f:1: items[0]: apiVersion is missing'],
    [Buffer.from('a: 1\nb: caf\xe9\n', 'latin1'), 'f:2: this is not UTF-8 text'],
    ['a: &a\n  b: *a\n', /^f:\d: .*(itself|nested)/],
    [`a: ${'['.repeat(5000)}`, /^f:1: /],
    [
      `a: &a [1,1,1,1,1,1,1,1,1,1]\n${'bcdefgh'.replaceAll(/./g, (name, i) => `${name}: &${name} [${`*${'abcdefg'[i]},`.repeat(10)}]\n`)}`,
      /^f:1: .*alias/,
    ],
  ])('names the place and cause of fault %#', (content, message) => {
    expect(() => read(content)).toThrow(message);
  });

  test('never quotes a broken file, which may hold a Secret', () => {
    expect(() => read('stringData:\n  password: "hunter2\n  other: x')).toThrow(
      expect.objectContaining({ message: expect.not.stringContaining('hunter2') }),
    );
  });

  test("reads a folder's manifests in order, and names a file that is missing", async () => {
    const folder = mkdtempSync(join(tmpdir(), 'skein-files-'));
    try {
      for (const [name, text] of Object.entries({ 'b.yml': yaml('b'), 'a.yaml': yaml('a'), 'notes.md': '# x' }))
        writeFileSync(join(folder, name), text);
      expect((await readObjects([folder])).map(({ where }) => where)).toEqual([
        join(folder, 'a.yaml:1'),
        join(folder, 'b.yml:1'),
      ]);
      await expect(readObjects([join(folder, 'c.yaml')])).rejects.toThrow('c.yaml: there is no such file');
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
});

test.each<[string, unknown]>([
  ['yes', true],
  ['Off', false],
  ['n', false],
  ['"no"', 'no'],
  ['0644', 420],
  ['0x1F', 31],
  ['1_000', 1000],
  ['1e3', 1000],
  ['9007199254740993', 9007199254740993n],
  ['22:22', '22:22'],
  ['2024-01-31', '2024-01-31'],
  ['1.2.3', '1.2.3'],
  ['~', null],
  ['{<<: {a: 1, b: 1}, b: 2}', { a: 1, b: 2 }],
])('reads %s as kubectl does', (text, value) => {
  expect(parseDocuments(`value: ${text}`, 'f')[0]?.value).toEqual({ value });
});
