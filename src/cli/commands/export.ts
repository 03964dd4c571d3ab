import { loadTrainedModel, type ExportOptions } from '../../api/trained-model';
import { printResult, TERMINAL_LISTENERS, type OutputOptions } from '../io';

export async function handleExportCommand(
  file: string,
  options: OutputOptions & ExportOptions,
): Promise<void> {
  const model = await loadTrainedModel(file, TERMINAL_LISTENERS);
  const result = await model.export({ ...options, ...TERMINAL_LISTENERS });
  await printResult(options, result, () => `Wrote ${result.files.join(' and ')}.\n`);
}
