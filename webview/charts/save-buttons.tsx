import { useRef } from 'preact/hooks';
import type { TableRows } from '../../src/protocol/messages';
import { IconButton } from '../controls';
import { notifyHost, savePng } from '../state/host';
import { renderElementsToSvg } from './image-export';

/**
 * Buttons that save a chart as PNG or CSV.
 * @param containerSelector Matches the ancestor of these buttons that contains the chart.
 * @param contentSelector Matches the elements in that ancestor to include in the PNG.
 */
export function SaveChartButtons({
  title,
  containerSelector,
  contentSelector,
  getRows,
}: {
  title: string;
  containerSelector: string;
  contentSelector: string;
  getRows: () => TableRows;
}) {
  const buttons = useRef<HTMLSpanElement>(null);
  function saveAsPng(): void {
    const elements = [
      ...(buttons.current?.closest(containerSelector)?.querySelectorAll(contentSelector) ?? []),
    ];
    // uPlot's canvas has screen resolution, so a scale above `devicePixelRatio` adds no detail.
    const isCanvas = elements.some((element) => element.matches('.chart'));
    void savePng(title, renderElementsToSvg(elements), isCanvas ? devicePixelRatio : undefined);
  }
  return (
    <span class="save-chart" ref={buttons}>
      <IconButton icon="device-camera" label={`Save as PNG: ${title}`} onClick={saveAsPng} />
      <IconButton
        icon="desktop-download"
        label={`Save as CSV: ${title}`}
        onClick={() => notifyHost('saveFile', { title, rows: getRows() })}
      />
    </span>
  );
}
