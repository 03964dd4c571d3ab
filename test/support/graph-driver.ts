// Drives the graph editor with pointer and keyboard events.

import { waitUntil } from './wait-until';

const DOCKED_PANELS = ['Loss', 'Response', 'Try it', 'Step through'];

export function createGraphDriver(page, editor) {
  const getTab = (name) => editor.getByRole('tab', { name, exact: true });
  const graphContainer = editor.locator('.graph-viewport');
  const waitUntilIdle = () => editor.locator('.editor[aria-busy="false"]').waitFor();
  const toPageCoordinates = async ({ x, y }) => {
    const box = await graphContainer.boundingBox();
    return [box.x + x, box.y + y];
  };

  /** Returns the nodes that Cytoscape has rendered. */
  const getNodes = () =>
    waitUntil(async () => {
      const renderedNodes = await editor.locator('.canvas').evaluate(({ _cyreg }) =>
        _cyreg?.cy.nodes().map((node) => ({
          ...node.data('item'),
          unitCount: node.data('unitCount'),
          ...node.renderedPosition(),
          width: node.renderedWidth(),
          height: node.renderedHeight(),
        })),
      );
      return renderedNodes?.length > 0 && renderedNodes;
    }, 'the graph');

  /** Returns the point of a neuron, also in a node of several that are in index order, or without `unit` of the layer's header. */
  async function getNodePoint([layer, unit]) {
    await waitUntilIdle();
    if (unit === undefined) {
      const [nameBox, box] = [
        await editor.getByRole('button', { name: `Layer ${layer}`, exact: true }).boundingBox(),
        await graphContainer.boundingBox(),
      ];
      return { x: nameBox.x + nameBox.width / 2 - box.x, y: nameBox.y + nameBox.height / 2 - box.y };
    }
    const node = (await getNodes()).findLast(
      (candidate) => candidate.layer === layer && (candidate.unit ?? 0) <= unit,
    );
    return { ...node, y: node.y + node.height * ((unit - (node.unit ?? 0) + 0.5) / node.unitCount - 0.5) };
  }

  /** Returns the point at `fraction` of the edge between two neurons. */
  async function getEdgePoint(from, to, fraction = 0.5) {
    const [a, b] = [await getNodePoint(from), await getNodePoint(to)];
    const [start, end] = [a.x + a.width / 2, b.x - b.width / 2];
    return {
      x: start + fraction * (end - start),
      y: a.y + fraction * fraction * (3 - 2 * fraction) * (b.y - a.y),
    };
  }

  return {
    graphContainer,
    waitUntilIdle,
    getNodes,
    getNodePoint,
    getEdgePoint,
    /** `side` is "input" or "output". */
    getNodeLabels: (side) => editor.locator(`.node-label.${side} .clipped`).allInnerTexts(),
    getWeightsImage: () => editor.locator('canvas.weights').evaluate((canvas) => canvas.toDataURL()),
    getButton: (name) => editor.locator(`vscode-button[title="${name}"]`),
    waitForBadge: (text) => editor.locator('.badge', { hasText: new RegExp(`^${text}$`) }).waitFor(),
    /** Shows a page, or a docked panel of the Design page. */
    async showTab(name) {
      if (DOCKED_PANELS.includes(name)) await getTab('Design').click();
      await getTab(name).click();
    },
    click: async (point, options?) => page.mouse.click(...(await toPageCoordinates(point)), options),

    /** `beforeRelease` runs with the button still down. */
    async drag(from, to, beforeRelease?) {
      await page.mouse.move(...(await toPageCoordinates(from)));
      await page.mouse.down();
      await page.mouse.move(...(await toPageCoordinates(to)), { steps: 8 });
      await beforeRelease?.();
      await page.mouse.up();
      await waitUntilIdle();
    },

    /** Returns the tooltip text at `point`. */
    async hover(point) {
      await page.mouse.move(...(await toPageCoordinates({ x: 2, y: -2 })));
      await editor.locator('.hover').waitFor({ state: 'detached' });
      await page.mouse.move(...(await toPageCoordinates(point)));
      return (await editor.locator('.hover').innerText()).replace(/\s+/g, ' ');
    },

    /** Opens a section of the inspector. */
    async expandSection(id) {
      const button = editor.locator(`[data-section="${id}"]`);
      if ((await button.getAttribute('aria-expanded')) === 'false') await button.click();
    },

    /** Types into a field, and waits until the document has the value. */
    async fillField(name, text) {
      const field = editor.getByRole('textbox', { name, exact: true });
      await field.fill(String(text));
      await field.press('Enter');
      await waitUntilIdle();
    },

    async pressKeys(...keys) {
      for (const key of keys) {
        await page.keyboard.press(key);
        await waitUntilIdle();
      }
    },
  };
}
