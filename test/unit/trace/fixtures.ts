import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../support/core';

const readCases = (name) => JSON.parse(readFileSync(join(ROOT, 'test/conformance', name), 'utf8'));
export const CONFORMANCE_CASES = [...readCases('cases.json'), ...readCases('kind-cases.json')];
export const [TEXTBOOK_CASE] = CONFORMANCE_CASES;
