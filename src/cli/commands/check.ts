import { toNotice } from '../../api/notices';
import { mapSplits } from '../../data/split/split';
import { listModelChanges, reportChanges } from '../../model/changes';
import { countModelParameters } from '../../model/ensemble';
import type { ModelWithDataset } from '../../model/model';
import { getModelStatus } from '../../model/status';
import { validateDocument } from '../../training/validate';
import { pluralize } from '../../util/text';
import { printResult, runWithDocument, type OutputOptions } from '../io';

export function summarizeValidatedModel(model: ModelWithDataset) {
  const { architecture, dataset, members } = model;
  const { status, changed } = getModelStatus(model);
  const parameters = countModelParameters(model);
  const rows = mapSplits((splitName) => dataset[splitName].rows.length);
  const shape = [architecture.inputCount, ...architecture.layers.map(({ units }) => units)];
  const { task } = dataset.roles;
  const ensembleText = members.length > 1 ? `${members.length} members of ` : '';
  const text = `${ensembleText}${shape.join('-')} for ${task}, ${pluralize(parameters, 'parameter')}, ${status === 'typed' ? 'with manual weights' : status}. Rows: ${rows.train} training, ${rows.validation} validation, ${rows.test} test.`;
  return { value: { status, task, shape, members: members.length, parameters, rows }, changed, text };
}

export function handleCheckCommand(file: string, options: OutputOptions): Promise<void> {
  return runWithDocument(file, async (document, context) => {
    const model = await validateDocument(document, context);
    const { value, changed, text } = summarizeValidatedModel(model);
    reportChanges(model, listModelChanges(model, { status: value.status, changed }), context.diagnostics);
    await printResult(
      options,
      { ...value, changed, notices: context.diagnostics.all.map(toNotice) },
      () => `${file} is valid: ${text}\n`,
    );
  });
}
