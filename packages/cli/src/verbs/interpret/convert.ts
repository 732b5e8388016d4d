import type { ResourceInterpreter } from '@skein/common';
import { readObjects } from '../../files/objects.ts';
import { invalid } from '../../shell/exit.ts';
import { printObjects, warn, type DataFormat } from '../../shell/output.ts';
import { definitionsIn } from './definitions.ts';

export async function convert(files: string[], format: DataFormat): Promise<void> {
  const converted = new Map<string, ResourceInterpreter>();
  for (const document of await readObjects(files)) {
    const { value, where } = document;
    const found = definitionsIn(document);
    if (!found) warn(`${where}: ${value.kind} ${value.metadata.name} is left out: it is not an interpreter`);
    for (const reason of found?.dropped ?? []) warn(`${where}: ${value.metadata.name}: ${reason}`);
    for (const interpreter of found?.interpreters ?? []) {
      const { name } = interpreter.metadata;
      if (converted.has(name)) throw invalid(`${where}: an earlier document is also named ${name}: rename one`);
      converted.set(name, interpreter);
    }
  }
  if (converted.size === 0)
    throw invalid(
      'nothing to convert: give a ResourceInterpreterCustomization or a ResourceInterpreterWebhookConfiguration',
    );
  printObjects([...converted.values()], format);
}
