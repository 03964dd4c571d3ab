import { Random } from '../../src/util/random';
import { createArray, toCsvText } from './core';

const ZIP_CODES = ['02134', '10027', '60614', '94110', '07030'];
const WORDS = 'the order was late early fine broken great box support price again never thanks'.split(' ');

export const VISITS_DATA = { file: 'visits.csv', targets: ['outcome'] };

/** A table with a repeating subject, a timestamp, a zip code, a large category, free text and a sentinel. */
export function createVisitsCsv(productCount = 300, rowCount = 2400) {
  const random = new Random(1, 'visits');
  const drawIndex = (count) => Math.floor(count * random.nextUniform());
  const rows = createArray(rowCount, (row) => {
    const time = new Date(Date.UTC(2024, 0, 1) + drawIndex(500 * 24) * 3_600_000);
    const words = createArray(6, () => WORDS[drawIndex(WORDS.length)]);
    const product = row % productCount;
    const score = 2 * Number(words.includes('broken')) + Math.sin(product) + 0.3 * random.nextNormal();
    return [
      `P${drawIndex(rowCount / 8)}`,
      time.toJSON().slice(0, 16).replace('T', ' '),
      ZIP_CODES[drawIndex(ZIP_CODES.length)],
      `item${product}`,
      words.join(' '),
      row % 20 === 0 ? -999 : (20 + 50 * random.nextUniform()).toFixed(1),
      score > 1.2 ? 'complaint' : 'satisfied',
    ];
  });
  return toCsvText([['patient_id', 'visited', 'zip', 'product', 'note', 'age', 'outcome'], ...rows]);
}
