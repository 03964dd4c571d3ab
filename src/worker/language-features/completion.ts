// Completion of column, class and layer names. The document does not have to be valid.

import { getLocation, parse } from 'jsonc-parser';
import { loadDataset } from '../../data/dataset';
import { fitClasses } from '../../data/encoding/fit';
import { loadMainTable, type LoadContext } from '../../data/load-table';
import type { NetworkDocument } from '../../document/schema';
import { INPUT_LAYER, resolveLayerNames } from '../../model/architecture';
import type { DocumentPath } from '../../util/diagnostics';

const COLUMN_LIST_KEYS = ['targets', 'inputs', 'ignore'];
const COLUMN_KEYS = ['group', 'time'];

export interface CompletionCandidates {
  readonly kind: 'column' | 'class' | 'layer';
  readonly names: readonly string[];
}

export async function findCompletionCandidates(
  text: string,
  path: DocumentPath,
  loadContext: LoadContext,
): Promise<CompletionCandidates | undefined> {
  const { data, layers = [] } = (parse(text) ?? {}) as Partial<NetworkDocument>;
  const [section, keyOrIndex, layerKey] = path;
  if (section === 'layers' && typeof keyOrIndex === 'number') {
    const precedingLayerNames = resolveLayerNames(layers).slice(0, keyOrIndex);
    if (layerKey === 'from' && path.length === 4)
      return { kind: 'layer', names: [INPUT_LAYER, ...precedingLayerNames] };
    return layerKey === 'tiedTo' ? { kind: 'layer', names: precedingLayerNames } : undefined;
  }
  const key = String(keyOrIndex);
  const expectsColumnName =
    path.length === 3 ? [...COLUMN_LIST_KEYS, 'types'].includes(key) : COLUMN_KEYS.includes(key);
  if (section !== 'data' || !data || !(expectsColumnName || key === 'positiveClass')) return undefined;
  const targets = Array.isArray(data.targets) ? data.targets : [];
  if (!expectsColumnName) {
    const { train, roles } = await loadDataset({ ...data, targets, positiveClass: undefined }, loadContext);
    const names = roles.task === 'classification' ? fitClasses(train).classes : [];
    return names.length === 2 ? { kind: 'class', names } : undefined;
  }
  const { columns } = await loadMainTable({ ...data, targets }, loadContext);
  return { kind: 'column', names: columns.map(({ name }) => name) };
}

/** Returns the candidates at `offset`, and the range from `start` to `end` that a completion replaces. */
export async function provideCompletions(
  text: string,
  offset: number,
  loadContext: LoadContext,
): Promise<(CompletionCandidates & { start: number; end: number }) | undefined> {
  const { path, previousNode: node, isAtPropertyKey } = getLocation(text, offset);
  if (isAtPropertyKey !== (path[1] === 'types')) return undefined;
  const candidates = await findCompletionCandidates(text, path, loadContext);
  const isInsideNode = node && node.offset <= offset && offset <= node.offset + node.length;
  return (
    candidates && {
      ...candidates,
      start: isInsideNode ? node.offset : offset,
      end: isInsideNode ? node.offset + node.length : offset,
    }
  );
}
