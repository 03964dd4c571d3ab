import { getColorIntensity, MAX_LEVEL } from '../graph/quantization';
import { renderBiasMarker } from './figure-layers';
import { estimateTextWidth, formatSigned, getSignColor, type Figure } from './figure-style';
import { renderSvgElement, renderSvgText } from './svg';

export const LEGEND = { height: 30, margin: 20, barWidth: 96, stepCount: 12 };

/** Renders the legend at the origin, with entries only for elements that the figure contains. */
export function renderLegend(
  { geometry, weightFrame }: Figure,
  memberCount: number,
): { parts: string[]; width: number } {
  const { layers, links } = geometry.view;
  const parts: string[] = [];
  let x = 0;
  const addLabel = (content: string, gap: number) => {
    const width = 0.85 * estimateTextWidth(content);
    parts.push(renderSvgText(content, { x: x + width / 2, y: 4 }));
    x += width + gap;
  };
  const addColorScale = (name: string, limitLabel: string, getHeight: (fraction: number) => number) => {
    addLabel(name, 8);
    addLabel(`−${limitLabel}`, 5);
    for (let step = 0; step < LEGEND.stepCount; step++) {
      const fraction = (2 * step + 1) / (LEGEND.stepCount - 1) - LEGEND.stepCount / (LEGEND.stepCount - 1);
      const [width, height] = [LEGEND.barWidth / LEGEND.stepCount, getHeight(Math.abs(fraction))];
      const fill = { fill: getSignColor(fraction), 'fill-opacity': getColorIntensity(fraction * MAX_LEVEL) };
      parts.push(renderSvgElement('rect', { x, y: -height / 2, width, height, ...fill }));
      x += width;
    }
    x += 5;
    addLabel(`+${limitLabel}`, 24);
  };

  if (memberCount > 1) addLabel(`member 1 of ${memberCount}`, 24);
  const lineLinkIndex = links.findIndex(
    ({ renderMode, to }) => renderMode === 'lines' && layers[to].settings?.hasWeights,
  );
  if (lineLinkIndex >= 0)
    addColorScale(
      'weight',
      formatSigned(weightFrame.links[lineLinkIndex].scale),
      (fraction) => 1 + 4 * fraction,
    );
  if (links.some(({ renderMode }) => renderMode === 'heatMap')) addColorScale('heat map', 'max', () => 9);
  if (layers.some((_, index) => geometry.getBiasMarkerBounds(index, geometry.getNode(index, 0)))) {
    parts.push(...renderBiasMarker({ left: x, top: -3.5, width: 7, height: 7 }, MAX_LEVEL / 2));
    x += 12;
    addLabel(lineLinkIndex >= 0 ? 'bias' : `bias, to ±${formatSigned(weightFrame.biases[0].scale)}`, 24);
  }
  return { parts, width: Math.max(0, x - 24) };
}
