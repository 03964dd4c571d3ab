import { losses } from '../ir/losses';
import type { DocumentPath } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { formatIdentifier, formatSettingLabel } from '../util/setting-labels';

const QUOTED_LOSS_PATTERN = new RegExp(`(?<=")(${Object.keys(losses).join('|')})(?=")`, 'g');

/**
 * Rewrites the error of a rejected edit in the editor's labels, and drops its path, which is not in the
 * document's text. The message names the invalid setting, unless that is the one at `editedPath`.
 */
export function toEditError(error: unknown, editedPath: DocumentPath = []): unknown {
  if (!(error instanceof InputError) || !error.path) return error;
  const { code, path } = error;
  const [section, key] = path;
  if (code === 'missing-key' && path.join() === editedPath.join())
    return new InputError(code, 'A value is required.');
  if (section !== 'training' || path.length === 1) return new InputError(code, error.message);
  const prefix =
    key === editedPath.at(1) ? '' : `Conflicts with the setting "${formatSettingLabel([section, key])}". `;
  return new InputError(code, prefix + error.message.replace(QUOTED_LOSS_PATTERN, formatIdentifier));
}
