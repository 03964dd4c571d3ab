import assert from 'node:assert/strict';
import { computePlotLayout, type Axis } from '../../../webview/charts/plot-layout';

const measure = (text: string) => 6.5 * text.length;
const UNIT_AXIS = { title: 'x', min: 0, max: 1 };

const createCategoryAxis = (count: number, prefix: string): Axis => ({
  title: 'class',
  min: -0.5,
  max: count - 0.5,
  labels: Array.from({ length: count }, (_, index) => `${prefix} ${index}`),
});
const getTexts = ({ ticks }) => ticks.map(({ text }) => text);

describe('computePlotLayout', () => {
  it('keeps numeric labels apart from each other, the y title and the edges', () => {
    const ranges = [
      [0, 7.7e6],
      [-3e9, 3e9],
      [1e-7, 9e-7],
      [1000.001, 1000.002],
    ];
    for (const [min, max] of ranges)
      for (let width = 260; width < 1000; width += 37) {
        const axis = { title: 'price', min, max };
        const { area, x, y } = computePlotLayout(axis, axis, { width, height: 200 }, measure);
        assert.ok(x.ticks.length > 0 && y.ticks.length > 1);
        assert.ok(area.left - Math.max(...getTexts(y).map(measure)) >= 20);
        const edges = x.ticks.flatMap(({ value, text }) =>
          [-0.5, 0.5].map((side) => area.left + x.scale(value) + side * measure(text)),
        );
        assert.deepEqual(
          [0, ...edges, width],
          [0, ...edges, width].sort((a, b) => a - b),
        );
      }
  });

  it('shows every category whole, rotated if the labels would overlap', () => {
    for (const count of [2, 10, 26]) {
      const axis = createCategoryAxis(count, 'Iris versicolor');
      const { x, y, areXLabelsRotated } = computePlotLayout(axis, axis, { width: 700, height: 600 }, measure);
      assert.deepEqual([getTexts(x), getTexts(y), areXLabelsRotated], [axis.labels, axis.labels, count > 2]);
    }
  });

  it('thins out and truncates categories in a small plot, keeping them distinct', () => {
    const axis = createCategoryAxis(26, 'a very long name of a class');
    const { area, y } = computePlotLayout(UNIT_AXIS, axis, { width: 300, height: 200 }, measure);
    assert.equal(new Set(getTexts(y)).size, 9);
    assert.ok(area.width > 150);
  });

  it('adds the time to dates that are less than a day apart', () => {
    const axis = { title: 'time', min: 0, max: 1, isDate: true };
    const { y } = computePlotLayout(UNIT_AXIS, axis, { width: 400, height: 130 }, measure);
    assert.deepEqual(getTexts(y), ['1970-01-01 00:00', '1970-01-01 12:00', '1970-01-02 00:00']);
  });
});
