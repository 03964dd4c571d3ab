// Rasterizes SVG and DOM elements to PNG.

/** About 300 dpi. */
const PRINT_SCALE = 3;
/** Chromium's limits on canvas size. */
const MAX_CANVAS_PIXELS = { perSide: 32_000, total: 1e8 };
const MARGIN_PX = 10;

export async function rasterizeSvg(svg: string, requestedScale = PRINT_SCALE): Promise<Uint8Array> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const { width, height } = image;
  const scale = Math.min(
    requestedScale,
    MAX_CANVAS_PIXELS.perSide / Math.max(width, height),
    Math.sqrt(MAX_CANVAS_PIXELS.total / (width * height)),
  );
  const canvas = new OffscreenCanvas(Math.round(scale * width), Math.round(scale * height));
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}

type StylableElement = HTMLElement | SVGElement;

/** An SVG image cannot load style sheets, so this collects computed styles, with one rule per distinct style. */
class StyleCollector {
  /** Computed values do not refer to custom properties, of which a theme has hundreds. */
  private readonly propertyNames = [...getComputedStyle(document.body)].filter(
    (name) => !name.startsWith('--'),
  );
  private readonly classNames = new Map<string, string>();

  applyStyle<T extends StylableElement>(copy: T, style: CSSStyleDeclaration): T {
    const declarations = this.propertyNames
      .map((name) => `${name}:${style.getPropertyValue(name)}`)
      .join(';');
    const className = this.classNames.get(declarations) ?? `style${this.classNames.size}`;
    this.classNames.set(declarations, className);
    copy.setAttribute('class', className);
    return copy;
  }

  createStyleElement(): HTMLStyleElement {
    const rules = Array.from(
      this.classNames,
      ([declarations, className]) => `.${className}{${declarations}}`,
    );
    return Object.assign(document.createElement('style'), { textContent: rules.join('') });
  }
}

function cloneWithStyles(original: Element, styles: StyleCollector): StylableElement {
  const style = getComputedStyle(original);
  if (original instanceof HTMLCanvasElement)
    return styles.applyStyle(Object.assign(new Image(), { src: original.toDataURL() }), style);
  const copy = document.createElementNS(original.namespaceURI, original.localName) as StylableElement;
  for (const { name, value } of original.attributes) if (name !== 'style') copy.setAttribute(name, value);
  const beforeStyle = getComputedStyle(original, '::before');
  if (beforeStyle.content === '""')
    copy.append(styles.applyStyle(document.createElement('span'), beforeStyle));
  for (const child of original.childNodes)
    copy.append(child instanceof Element ? cloneWithStyles(child, styles) : (child.textContent ?? ''));
  return styles.applyStyle(copy, style);
}

/** Returns the bounding box that `element` would have if no ancestor were scrolled. */
function getUnscrolledBox(element: Element): DOMRect {
  const box = element.getBoundingClientRect();
  for (let ancestor = element.parentElement; ancestor; ancestor = ancestor.parentElement) {
    box.x += ancestor.scrollLeft;
    box.y += ancestor.scrollTop;
  }
  return box;
}

/** Returns an SVG of `elements` at their relative positions, on the editor's background colour. */
export function renderElementsToSvg(elements: readonly Element[]): string {
  const boxes = elements.map(getUnscrolledBox);
  const left = Math.min(...boxes.map((box) => box.left)) - MARGIN_PX;
  const top = Math.min(...boxes.map((box) => box.top)) - MARGIN_PX;
  const width = Math.ceil(Math.max(...boxes.map((box) => box.right)) + MARGIN_PX - left);
  const height = Math.ceil(Math.max(...boxes.map((box) => box.bottom)) + MARGIN_PX - top);
  const container = document.createElement('div');
  const background = getComputedStyle(document.documentElement).getPropertyValue(
    '--vscode-editor-background',
  );
  Object.assign(container.style, { width: `${width}px`, height: `${height}px`, background });
  const styles = new StyleCollector();
  elements.forEach((element, index) => {
    const { x, y } = boxes[index];
    const { style } = container.appendChild(cloneWithStyles(element, styles));
    Object.assign(style, {
      position: 'absolute',
      margin: '0',
      inset: `${Math.round(y - top)}px auto auto ${Math.round(x - left)}px`,
    });
  });
  container.append(styles.createStyleElement());
  const size = `width="${width}" height="${height}"`;
  const content = new XMLSerializer().serializeToString(container);
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size}><foreignObject ${size}>${content}</foreignObject></svg>`;
}
