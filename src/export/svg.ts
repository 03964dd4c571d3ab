// SVG markup helpers. All text must pass through `escapeXml`.

import { appendCurve } from '../graph/curves';
import type { Point } from '../graph/shapes';

type Attributes = Readonly<Record<string, string | number | undefined>>;

const formatCoordinate = (value: number): string => String(Number(value.toFixed(2)));

/** Also replaces control characters and lone surrogates, most of which XML cannot represent. */
export const escapeXml = (content: string): string =>
  content
    .replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, (character) => (/\s/.test(character) ? ' ' : '\uFFFD'))
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** @param content Markup, which is not escaped. */
export function renderSvgElement(
  name: string,
  attributes: Attributes,
  content: string | readonly string[] = '',
): string {
  const attributeStrings = Object.entries(attributes).map(([key, value]) =>
    value === undefined
      ? ''
      : ` ${key}="${typeof value === 'number' ? formatCoordinate(value) : escapeXml(value)}"`,
  );
  const inner = typeof content === 'string' ? content : `\n${content.join('\n')}\n`;
  return `<${name}${attributeStrings.join('')}${inner ? `>${inner}</${name}>` : '/>'}`;
}

export const renderSvgText = (content: string, attributes: Attributes): string =>
  renderSvgElement('text', attributes, escapeXml(content));

/** Returns path data for `curves`. If `isJoined`, each curve continues from the end of the previous one. */
export function toSvgPathData(curves: readonly (readonly Point[])[], isJoined = false): string {
  let data = '';
  const createCommand =
    (command: string) =>
    (...numbers: number[]) =>
      void (data += command + numbers.map(formatCoordinate).join(' '));
  const pathBuilder = {
    moveTo: createCommand('M'),
    lineTo: createCommand('L'),
    bezierCurveTo: createCommand('C'),
  };
  curves.forEach((points, index) => appendCurve(pathBuilder, points, isJoined && index > 0));
  return data;
}
