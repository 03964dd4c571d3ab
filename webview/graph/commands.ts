// The commands for the current selection, shared by the context menu, the keyboard and the inspector.

import type { NetworkEdit } from '../../src/protocol/domain';
import { getConnectionError, type ElementRef, type Endpoint } from '../../src/protocol/graph';
import type { NetworkView } from '../../src/protocol/view-types';
import { isEditable, sendEdit, statusDiagnostic } from '../state/host';
import {
  findLayerView,
  isHiddenLayer,
  isResizableLayer,
  pendingConnection,
  setSelection,
  toElementRef,
} from '../state/selection';

export interface Command {
  readonly title: string;
  /** The keyboard shortcut, in the format of `getKeyName`. */
  readonly key?: string;
  /** For a single selected element, the inspector shows only the commands that have an icon. */
  readonly icon?: string;
  readonly run: () => void;
}

/** Retries on each animation frame until the inspector has rendered the field. */
function focusField(name: string, remainingAttempts = 30): void {
  const field = document.querySelector<HTMLElement>(`.inspector [data-field="${name}"]`);
  if (field) field.focus();
  else if (remainingAttempts > 0) requestAnimationFrame(() => focusField(name, remainingAttempts - 1));
}

const PALETTE_COMMAND: Command = {
  title: 'Insert Layer of a Type…',
  key: 'T',
  run: () => document.querySelector<HTMLElement>('.palette [tabindex="0"]')?.focus(),
};

export function connectEndpoints(view: NetworkView, from: Endpoint, to: Endpoint): void {
  const connectionError = getConnectionError(view.layers, from.layer, to.layer);
  if (connectionError)
    statusDiagnostic.value = { code: 'invalid-edit', severity: 'error', message: connectionError };
  else
    sendEdit([
      {
        kind: 'connect',
        from: { layer: from.layer, unit: from.unit },
        to: { layer: to.layer, unit: to.unit },
      },
    ]);
}

/** Orders the edits as connections, neurons, layers, so that no edit refers to a deleted element. */
function createDeleteEdits(view: NetworkView, items: readonly ElementRef[]): NetworkEdit[] {
  const layers = items.flatMap((item) =>
    item.kind === 'layer' && isHiddenLayer(view, item.layer) ? item.layer : [],
  );
  const neurons = items.flatMap((item) =>
    item.kind === 'neuron' && isResizableLayer(view, item.layer) && !layers.includes(item.layer) ? item : [],
  );
  return [
    ...items.flatMap((item): NetworkEdit[] =>
      item.kind === 'connection' ? [{ kind: 'disconnect', from: item.from, to: item.to }] : [],
    ),
    ...[...new Set(neurons.map(({ layer }) => layer))].map((layer): NetworkEdit => ({
      kind: 'removeNeurons',
      layer,
      units: neurons.flatMap((neuron) => (neuron.layer === layer ? neuron.unit : [])),
    })),
    ...layers.map((layer): NetworkEdit => ({ kind: 'removeLayer', layer })),
  ];
}

function getDeleteCommands(view: NetworkView, items: readonly ElementRef[]): Command[] {
  const edits = createDeleteEdits(view, items);
  const titles = { layer: 'Delete Layer', neuron: 'Delete Neuron', connection: 'Prune Connection' };
  const run = () => {
    sendEdit(edits);
    setSelection();
  };
  return edits.length > 0
    ? [
        {
          title: items.length > 1 ? 'Delete Selection' : titles[items[0].kind],
          key: 'Delete',
          icon: 'trash',
          run,
        },
      ]
    : [];
}

const createEditCommand = (title: string, edits: NetworkEdit[], key?: string, icon?: string): Command => ({
  title,
  key,
  icon,
  run: () => sendEdit(edits),
});

function getWeightCommands(view: NetworkView, names: readonly string[]): Command[] {
  const layers = names.filter((name) => findLayerView(view, name)?.settings?.hasParameters);
  if (layers.length === 0) return [];
  const frozen = !layers.every((name) => findLayerView(view, name)?.settings?.frozen);
  const reinitializeWeights = () =>
    sendEdit(
      layers.map((layer) => ({ kind: 'reinitialize', layer, seed: Math.floor(Math.random() * 2 ** 31) })),
    );
  return [
    createEditCommand(
      frozen ? 'Freeze' : 'Unfreeze',
      layers.map((layer) => ({ kind: 'changeLayer', layer, patch: { frozen } })),
      'F',
    ),
    { title: 'Reinitialize Weights', key: 'R', icon: 'refresh', run: reinitializeWeights },
  ];
}

const getResizeCommands = (layer: string): Command[] => [
  createEditCommand('Add Neuron', [{ kind: 'changeUnitCount', layer, delta: 1 }], '+'),
  createEditCommand('Remove Last Neuron', [{ kind: 'changeUnitCount', layer, delta: -1 }], '-'),
];

function getLayerCommands(view: NetworkView, layer: string): Command[] {
  const index = view.layers.findIndex(({ name }) => name === layer);
  const lastIndex = view.layers.length - 1;
  const nextLayer = view.layers.find(({ from }) => from.includes(layer));
  const includeIf = (condition: boolean, ...commands: Command[]) => (condition ? commands : []);
  return [
    ...includeIf(isResizableLayer(view, layer), ...getResizeCommands(layer)),
    ...includeIf(
      index > 0,
      createEditCommand('Insert Layer Before', [{ kind: 'insertLayer', layer }], 'I', 'diff-added'),
    ),
    ...(nextLayer
      ? [createEditCommand('Insert Layer After', [{ kind: 'insertLayer', layer: nextLayer.name }], 'A')]
      : []),
    PALETTE_COMMAND,
    ...includeIf(
      isHiddenLayer(view, layer),
      createEditCommand('Duplicate as a Branch', [{ kind: 'duplicateLayer', layer }], 'D', 'copy'),
    ),
    ...includeIf(
      index > 1 && index < lastIndex,
      createEditCommand('Move Earlier', [{ kind: 'moveLayer', layer, delta: -1 }], '<', 'arrow-left'),
    ),
    ...includeIf(
      index > 0 && index < lastIndex - 1,
      createEditCommand('Move Later', [{ kind: 'moveLayer', layer, delta: 1 }], '>', 'arrow-right'),
    ),
    ...includeIf(
      index > 0,
      { title: 'Rename', key: 'F2', run: () => focusField('name') },
      { title: 'Choose Activation', key: 'Enter', run: () => focusField('activation') },
      { title: 'Prune Small Weights', run: () => focusField('prune') },
    ),
  ];
}

function getElementCommands(view: NetworkView, item: ElementRef): Command[] {
  if (item.kind === 'connection') {
    const [from, to] = [{ layer: item.from.layer }, { layer: item.to.layer }];
    const hasOtherSources = (findLayerView(view, to.layer)?.from.length ?? 0) > 1;
    return [
      { title: 'Edit Weight', key: 'Enter', run: () => focusField('weight') },
      ...(hasOtherSources
        ? [
            createEditCommand(
              'Disconnect These Layers',
              [{ kind: 'disconnect', from, to }],
              undefined,
              'debug-disconnect',
            ),
          ]
        : []),
    ];
  }
  const isOutput = item.layer === view.layers.at(-1)?.name;
  const connectCommands = isOutput
    ? []
    : [{ title: 'Connect To…', key: 'C', run: () => void (pendingConnection.value = { from: item }) }];
  if (item.kind === 'layer') return [...getLayerCommands(view, item.layer), ...connectCommands];
  return [
    ...(findLayerView(view, item.layer)?.settings?.hasBias
      ? [{ title: 'Edit Bias', key: 'Enter', run: () => focusField('bias') }]
      : []),
    ...connectCommands,
    ...(isResizableLayer(view, item.layer) ? getResizeCommands(item.layer).slice(0, 1) : []),
  ];
}

function getNavigationCommands(view: NetworkView, item: ElementRef): Command[] {
  if (item.kind !== 'neuron') return [];
  const source = findLayerView(view, item.layer)?.from.at(0);
  const to = { layer: item.layer, unit: item.unit };
  return [
    ...(source
      ? [
          {
            title: 'Go to Its Weights',
            key: 'W',
            run: () => setSelection({ kind: 'connection', from: { layer: source, unit: 0 }, to }),
          },
        ]
      : []),
    { title: 'Select Layer', key: 'L', run: () => setSelection(toElementRef({ layer: item.layer })) },
  ];
}

export function getSelectionCommands(view: NetworkView, items: readonly ElementRef[]): Command[] {
  const singleItem = items.length === 1 ? items[0] : undefined;
  const navigationCommands = singleItem ? getNavigationCommands(view, singleItem) : [];
  if (!isEditable.value) return navigationCommands;
  if (items.length === 0)
    return [
      createEditCommand(
        'Add Layer',
        [{ kind: 'insertLayer', layer: view.layers[view.layers.length - 1].name }],
        'I',
      ),
      PALETTE_COMMAND,
    ];
  const layers = items.flatMap((item) => (item.kind === 'layer' ? item.layer : []));
  return [
    ...(singleItem ? getElementCommands(view, singleItem) : []),
    ...getWeightCommands(view, layers),
    ...getDeleteCommands(view, items),
    ...navigationCommands,
  ];
}
