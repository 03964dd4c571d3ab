import { DocumentSource } from '../../api/document-source';
import { ModelHandle } from '../../api/trained-model';
import { toEscapedJson } from '../../util/escape';
import { TERMINAL_LISTENERS, writeStdout, type OutputOptions } from '../io';
import { resolveTableArgument, type TableArgumentOptions } from '../table-argument';

export async function handlePredictCommand(
  file: string,
  dataPath: string | undefined,
  options: OutputOptions & TableArgumentOptions,
): Promise<void> {
  const table = await resolveTableArgument(dataPath, options);
  const model = await ModelHandle.load(await DocumentSource.open(file), TERMINAL_LISTENERS);
  const predictions = await model.computePredictions(table, { ...options, ...TERMINAL_LISTENERS });
  for (const chunk of options.json ? [`${toEscapedJson(predictions)}\n`] : predictions.toCsvChunks())
    await writeStdout(chunk);
}
