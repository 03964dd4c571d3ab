import { appendCurve } from '../../src/protocol/graph';
import { prepareText, type PaintState } from './paint-state';

export function paintDiagram(context: CanvasRenderingContext2D, state: PaintState): void {
  const { diagram, theme } = state;
  if (!diagram) return;
  context.beginPath();
  for (const points of diagram.connectivityLines) appendCurve(context, points);
  [context.strokeStyle, context.lineWidth, context.globalAlpha] = [theme.muted, 1, 0.35];
  context.stroke();

  context.beginPath();
  for (const { left, top, width, height } of diagram.boxes) context.roundRect(left, top, width, height, 2);
  [context.fillStyle, context.globalAlpha] = [theme.background, 1];
  context.fill();
  context.globalAlpha = 0.5;
  context.stroke();

  context.fillStyle = theme.positive;
  for (const { left, top, width, height, opacity } of diagram.cells) {
    context.globalAlpha = opacity;
    context.fillRect(left, top, width, height);
  }

  context.beginPath();
  for (const points of diagram.curves)
    points.forEach(({ x, y }, index) => context[index === 0 ? 'moveTo' : 'lineTo'](x, y));
  [context.strokeStyle, context.globalAlpha] = [theme.positive, 1];
  context.stroke();

  context.fillStyle = theme.text;
  if (prepareText(context, state)) for (const { text, x, y } of diagram.labels) context.fillText(text, x, y);
}
