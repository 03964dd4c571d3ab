// SVG images for hovers. They contain only numbers, never text from the document.

import { ACTIVATION_CURVE_HALF_RANGE, MAX_LEVEL, PRUNED_LEVEL } from '../../graph/quantization';
import type { HeatMap } from '../queries/raw-inputs';

/** Markdown images cannot use theme variables. These colors are legible in dark and light themes. */
const COLORS = { positive: '#3b94e8', negative: '#e8862a', axis: '#888888' };
const SHADE_COUNT = 12;
const MAX_HEAT_MAP_SIZE_PX = { width: 240, height: 120, cell: 16 };
const CURVE_SIZE_PX = { width: 180, height: 110 };

const renderSvg = (width: number, height: number, viewBox: string, content: string): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="${viewBox}" preserveAspectRatio="none">${content}</svg>`;

/** Emits one path per shade, to stay within the hover's length limit. */
export function renderHeatMapSvg({ rows, columns, levels }: HeatMap): string {
  const paths = new Map<number, string>();
  levels.forEach((level, cellIndex) => {
    const shade = level === PRUNED_LEVEL ? 0 : Math.round((SHADE_COUNT * level) / MAX_LEVEL);
    if (shade !== 0)
      paths.set(
        shade,
        `${paths.get(shade) ?? ''}M${cellIndex % columns} ${Math.floor(cellIndex / columns)}h1v1h-1`,
      );
  });
  const cells = [...paths].map(
    ([shade, path]) =>
      `<path fill="${shade > 0 ? COLORS.positive : COLORS.negative}" opacity="${(Math.abs(shade) / SHADE_COUNT).toFixed(2)}" d="${path}"/>`,
  );
  const background = `<rect width="${columns}" height="${rows}" fill="${COLORS.axis}" opacity="0.12"/>`;
  const [width, height] = [
    Math.min(MAX_HEAT_MAP_SIZE_PX.width, MAX_HEAT_MAP_SIZE_PX.cell * columns),
    Math.min(MAX_HEAT_MAP_SIZE_PX.height, MAX_HEAT_MAP_SIZE_PX.cell * rows),
  ];
  return renderSvg(
    width,
    height,
    `0 0 ${columns} ${rows}`,
    `<g shape-rendering="crispEdges">${background}${cells.join('')}</g>`,
  );
}

export function renderCurveSvg(curve: readonly number[]): string {
  const { width, height } = CURVE_SIZE_PX;
  const [low, high] = [Math.min(0, ...curve), Math.max(1, ...curve)];
  const toY = (value: number) => (height - 16 - ((height - 24) * (value - low)) / (high - low)).toFixed(1);
  const points = curve.map(
    (value, pointIndex) => `${((width * pointIndex) / (curve.length - 1)).toFixed(1)},${toY(value)}`,
  );
  const renderLabel = (x: number, y: string, text: string, anchor: string) =>
    `<text x="${x}" y="${y}" text-anchor="${anchor}" font-size="10" font-family="sans-serif" fill="${COLORS.axis}">${text}</text>`;
  return renderSvg(
    width,
    height,
    `0 0 ${width} ${height}`,
    [
      `<path stroke="${COLORS.axis}" d="M0 ${toY(0)}H${width}M${width / 2} 0V${height - 12}M${width / 2 - 3} ${toY(1)}h6"/>`,
      `<polyline fill="none" stroke="${COLORS.positive}" stroke-width="2" points="${points.join(' ')}"/>`,
      renderLabel(0, String(height - 2), `−${ACTIVATION_CURVE_HALF_RANGE}`, 'start'),
      renderLabel(width, String(height - 2), String(ACTIVATION_CURVE_HALF_RANGE), 'end'),
      renderLabel(width / 2 - 5, String(Number(toY(1)) + 3), '1', 'end'),
    ].join(''),
  );
}
