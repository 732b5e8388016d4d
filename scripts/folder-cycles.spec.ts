import { expect, test } from '@jest/globals';
import { folderCycles } from './folder-cycles.ts';

const cyclesIn = (files: Record<string, string>) => folderCycles(new Map(Object.entries(files)));

test.each([
  "import { b } from '../b/one.ts';",
  "import type {\n  B,\n} from '../b/one.ts';",
  "export * from '../b/one.ts';",
  "import '../b/one.ts';",
  "await import('../b/one.ts');",
])('finds a cycle through %j, although no file is in one', (statement) => {
  expect(cyclesIn({ 'src/a/one.ts': statement, 'src/b/two.ts': "import { a } from '../a/two.ts';" })).toEqual([
    ['src/a/one.ts imports ../b/one.ts', 'src/b/two.ts imports ../a/two.ts'],
  ]);
});

test.each<[string, Record<string, string>]>([
  ['a folder and its subfolder', { 'src/main.ts': "import './a/x.ts';", 'src/a/x.ts': "import '../names.ts';" }],
  ['nested folders', { 'src/a/b/x.ts': "import '../c/x.ts';", 'src/a/c/y.ts': "import '../b/y.ts';" }],
  [
    'folders by way of subfolders',
    { 'src/a/p/x.ts': "import '../../b/x.ts';", 'src/b/q/x.ts': "import '../../a/x.ts';" },
  ],
  [
    'three folders',
    { 'a/x.ts': "import '../b/x.ts';", 'b/y.ts': "import '../c/x.ts';", 'c/y.ts': "import '../a/y.ts';" },
  ],
])('finds a cycle between %s', (_, files) => expect(cyclesIn(files)).toHaveLength(1));

test('accepts imports that run one way, and ignores specs and fixtures', () => {
  expect(
    cyclesIn({
      'src/main.ts': "import './a/x.ts'; import './b/x.ts';",
      'src/a/x.ts': "import './y.ts'; import '../b/x.ts';",
      'src/b/x.spec.ts': "import '../a/x.ts';",
      'src/b/x.fixture.ts': "import '../main.ts';",
    }),
  ).toEqual([]);
});
