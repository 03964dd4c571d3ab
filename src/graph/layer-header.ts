// The text and the size of the header above each layer.

import { formatCount } from '../util/format';
import type { LayerView } from './types';

export const LAYER_HEADER_HEIGHT_PX = 56;
export const MAX_HEADER_WIDTH_PX = 160;
/** Estimates, since the font is unknown. All values are in pixels. */
const METRICS = {
  nameCharacter: 7.9,
  detailCharacter: 6.1,
  icon: 16,
  resizeButtons: 50,
  padding: 6,
};

/** Returns the activation and the summary. Omits `linear` beside a summary, and a summary that repeats the name. */
export function formatLayerDetail({ name, settings }: LayerView): string {
  const { activation, summary } = settings ?? {};
  return [activation === 'linear' && summary ? undefined : activation, summary === name ? undefined : summary]
    .filter(Boolean)
    .join(' · ');
}

export function computeHeaderWidth(layer: LayerView, hasResizeButtons: boolean): number {
  const { name, units, settings } = layer;
  const iconCount = [settings?.frozen, settings?.tiedTo].filter(Boolean).length;
  const lineWidths = [
    METRICS.nameCharacter * name.length + METRICS.icon * iconCount,
    METRICS.detailCharacter * formatLayerDetail(layer).length,
    METRICS.nameCharacter * formatCount(units).length + (hasResizeButtons ? METRICS.resizeButtons : 0),
  ];
  return Math.min(MAX_HEADER_WIDTH_PX, METRICS.padding + Math.max(...lineWidths));
}
