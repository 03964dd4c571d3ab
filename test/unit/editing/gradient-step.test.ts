import { parseDocument } from '../../../src/document/parse';
import { serializeDocument } from '../../../src/document/serialize';
import { applyEditCommand } from '../../../src/editing/apply-edit';
import { assertClose, createTestContext } from '../../support/core';
import { TEXTBOOK_CASE } from '../trace/fixtures';

describe('the descend command', () => {
  it('applies one gradient descent step that matches PyTorch’s', async () => {
    const { text } = await applyEditCommand(
      serializeDocument('', TEXTBOOK_CASE.network),
      { kind: 'applyGradientStep', row: 0, scope: 'row', rate: 0.1 },
      createTestContext(),
    );
    for (const { name, weights, bias } of parseDocument(text).layers)
      assertClose(
        [weights, bias],
        [TEXTBOOK_CASE.trained[name].weights, TEXTBOOK_CASE.trained[name].bias],
        1e-12,
      );
  });
});
