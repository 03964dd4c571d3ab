import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseDocument } from '../../../src/document/parse';
import { lowerModel } from '../../../src/export/program';
import { toTypeScript } from '../../../src/export/typescript';
import { loadModel } from '../../../src/model/load-model';
import {
  assertClose,
  createTempDirectory,
  createTestContext,
  predictInProcess,
  ROOT,
} from '../../support/core';

describe('toTypeScript', () => {
  it('keeps the rules of inference version 1: Infinity is missing, and the year 0001 is 1901', async () => {
    const directory = createTempDirectory({
      'new.csv': 'day,x,shop\n2021-02-01,,a\n1901-01-01,3,b\n',
    });
    const document = parseDocument(
      readFileSync(join(ROOT, 'test/unit/data/encoding/version-1.mlp.json'), 'utf8'),
    );
    const model = await loadModel(document, createTestContext(directory), {
      table: 'skip',
      weights: 'required',
    });
    const path = join(directory, 'network.ts');
    writeFileSync(path, toTypeScript(lowerModel(model, false)));
    const { predict } = await import(pathToFileURL(path).href);
    const { predictions } = await predictInProcess(document, directory, 'new.csv');
    assertClose(
      [predict({ day: 18_659, x: Infinity, shop: 'a' }), predict({ day: '0001-01-01', x: '3', shop: 'b' })],
      predictions,
      1e-5,
    );
  });
});
