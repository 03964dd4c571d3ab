// Cytoscape's part of the graph: the nodes' outlines and box selection.

import cytoscape, { type Core, type ElementDefinition, type StylesheetJson } from 'cytoscape';
import { hasGlyphs, isBlock, type ElementRef, type GraphLayout } from '../../src/protocol/graph';
import type { NetworkView } from '../../src/protocol/view-types';
import { addToSelection, getElementKey } from '../state/selection';
import type { Theme } from '../state/theme';

export function createCytoscape(container: HTMLElement): Core {
  const cy = cytoscape({
    container,
    layout: { name: 'preset' },
    autoungrabify: true,
    autounselectify: true,
  });
  cy.on('box', 'node', ({ target }) =>
    addToSelection((target as cytoscape.NodeSingular).data('item') as ElementRef),
  );
  return cy;
}

export const isSquareLayer = ({ inputCount }: NetworkView, layerIndex: number): boolean =>
  layerIndex === 0 || inputCount <= 2;

export function createNodeDefinitions(view: NetworkView, { layerBounds }: GraphLayout): ElementDefinition[] {
  return view.layers.flatMap((layer, layerIndex) => {
    const shape = isBlock(layer)
      ? 'block'
      : hasGlyphs(layer)
        ? 'glyph'
        : isSquareLayer(view, layerIndex)
          ? 'square'
          : 'round';
    return layerBounds[layerIndex].nodes.map(({ firstUnit, unitCount, top, width, height }) => {
      const item: ElementRef = isBlock(layer)
        ? { kind: 'layer', layer: layer.name }
        : { kind: 'neuron', layer: layer.name, unit: firstUnit };
      return {
        data: { id: getElementKey(item), item, unitCount, width, height },
        position: { x: layerBounds[layerIndex].x, y: top + height / 2 },
        classes: [shape, ...(layer.settings?.frozen ? ['frozen'] : [])],
      };
    });
  });
}

export function createStylesheet(theme: Theme): StylesheetJson {
  return [
    {
      selector: 'core',
      style: {
        'active-bg-opacity': 0,
        'selection-box-color': theme.focus,
        'selection-box-opacity': 0.2,
        'selection-box-border-color': theme.focus,
      } as never,
    },
    {
      selector: 'node',
      style: {
        width: 'data(width)',
        height: 'data(height)',
        'background-opacity': 0,
        'border-color': theme.text,
        'border-opacity': 0.85,
        'border-width': 1.25,
        'overlay-opacity': 0,
        'box-selection': 'overlap',
      },
    },
    { selector: '.square, .block, .glyph', style: { shape: 'round-rectangle' } },
    { selector: '.block, .glyph', style: { 'corner-radius': '3' } },
    { selector: '.glyph', style: { 'border-width': 0 } },
    { selector: '.frozen', style: { 'border-style': 'dashed' } },
    {
      selector: '.highlighted',
      style: { 'border-opacity': 1, 'outline-color': theme.text, 'outline-width': 2, 'outline-offset': 3 },
    },
    { selector: '.invalid-target', style: { 'border-opacity': 0.2 } },
  ];
}

/** Highlights `items` (all neurons of a layer), and dims the layers for which `isInvalidTarget` is true. */
export function updateNodeClasses(
  cy: Core,
  items: readonly ElementRef[],
  isInvalidTarget: (layer: string) => boolean,
): void {
  const keys = new Set(items.map(getElementKey));
  cy.batch(() =>
    cy.nodes().forEach((node) => {
      const {
        item: { layer },
        unitCount,
      } = node.data() as { item: { layer: string }; unitCount: number };
      node.toggleClass(
        'highlighted',
        (unitCount === 1 && keys.has(node.id())) || keys.has(getElementKey({ kind: 'layer', layer })),
      );
      node.toggleClass('invalid-target', isInvalidTarget(layer));
    }),
  );
}
