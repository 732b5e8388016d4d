import type { ResourceInterpreter } from '@skein/common';
import { readObjects } from '../../files/objects.ts';
import { invalid } from '../../shell/exit.ts';
import { printObjects, warn, type DataFormat } from '../../shell/output.ts';
import { definitionsIn } from './definitions.ts';

export async function convert(files: string[], format: DataFormat): Promise<void> {
  const converted = new Map<string, ResourceInterpreter>();
  let recognised = false;
  for (const document of await readObjects(files)) {
    const { value, where } = document;
    const found = definitionsIn(document);
    recognised ||= found !== undefined;
    if (!found) warn(`${where}: ${value.kind} ${value.metadata.name} is left out: it is not an interpreter`);
    for (const reason of found?.dropped ?? []) warn(`${where}: ${value.metadata.name}: ${reason}`);
    for (const interpreter of found?.interpreters ?? []) {
      // Karmada's two kinds may share a name. Applied under it, one would replace the other.
      const given = interpreter.metadata.name;
      let name = given;
      for (let n = 2; converted.has(name); n++) name = `${given}-${n}`;
      if (name !== given) warn(`${where}: ${given} becomes ${name}, since an earlier document has that name`);
      converted.set(name, { ...interpreter, metadata: { ...interpreter.metadata, name } });
    }
  }
  if (!recognised)
    throw invalid(
      'nothing to convert: give a ResourceInterpreterCustomization or a ResourceInterpreterWebhookConfiguration',
    );
  printObjects([...converted.values()], format);
}
