import { resolve } from 'node:path';
import { toNotice } from '../../api/notices';
import { FORMAT_VERSION, type DataSpec } from '../../document/schema';
import { serializeDocument } from '../../document/serialize';
import { toDocumentRelativePath } from '../../fs/paths';
import { getDefaultDocumentPath } from '../../model/disk-file-accessor';
import { validateDocument } from '../../training/validate';
import { printResult, type OutputOptions } from '../io';
import { prepareNewDocument } from '../new-document';
import { summarizeValidatedModel } from './check';

type NewCommandOptions = OutputOptions &
  Pick<DataSpec, 'task' | 'sheet' | 'encoding' | 'decimal' | 'dateOrder' | 'group' | 'time' | 'ignore'> & {
    type?: DataSpec['types'];
    target: string[];
    out?: string;
  };

export async function handleNewCommand(
  dataPath: string,
  {
    target: targets,
    out = getDefaultDocumentPath(dataPath),
    json,
    type: types,
    ...dataOptions
  }: NewCommandOptions,
): Promise<void> {
  const { context, saveText } = await prepareNewDocument(out);
  const document = {
    version: FORMAT_VERSION,
    data: {
      file: toDocumentRelativePath(out, resolve(dataPath)),
      targets,
      ...dataOptions,
      ...(types && { types }),
    },
  } as const;
  const { value, text } = summarizeValidatedModel(await validateDocument(document, context));
  await saveText(serializeDocument('', document));
  await printResult(
    { json },
    { file: out, ...value, notices: context.diagnostics.all.map(toNotice) },
    () => `Wrote ${out}: ${text}\n`,
  );
}
