import { resolve } from 'node:path';
import { toNotice } from '../../api/notices';
import { toDocumentRelativePath } from '../../fs/paths';
import { getDefaultDocumentPath } from '../../model/disk-file-accessor';
import { pluralize } from '../../util/text';
import { printResult, resolveDataArgument, type OutputOptions } from '../io';
import { prepareNewDocument } from '../new-document';

interface ImportCommandOptions extends OutputOptions {
  readonly out?: string;
  readonly data?: string;
  readonly target?: string[];
  readonly classes?: string;
}

export async function handleImportCommand(
  modelPath: string,
  { out = getDefaultDocumentPath(modelPath), data, target, classes, json }: ImportCommandOptions,
): Promise<void> {
  const { context, saveText } = await prepareNewDocument(out);
  const { importModel } = await import('../../import');
  const { text, ...summary } = await importModel(toDocumentRelativePath(out, resolve(modelPath)), context, {
    table: resolveDataArgument(out, data),
    targets: target,
    classes: classes?.split(',').map((label) => label.trim()),
  });
  await saveText(text);
  const sizes = [
    pluralize(summary.inputs, 'input'),
    pluralize(summary.layers, 'layer'),
    pluralize(summary.parameters, 'parameter'),
  ];
  if (summary.targets.length > 1)
    context.diagnostics.info(
      'regression-assumed',
      `The ${summary.targets.length} outputs are taken as numbers. If they are a classifier’s logits, import with --classes.`,
    );
  const nextStepHint = data === undefined ? ' To train it further, set "data.file" to a table.' : '';
  await printResult(
    { json },
    { file: out, ...summary, notices: context.diagnostics.all.map(toNotice) },
    () => `Wrote ${out}: ${sizes.join(', ')}.${nextStepHint}\n`,
  );
}
