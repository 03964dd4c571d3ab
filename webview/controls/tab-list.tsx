import { moveFocusByArrowKey } from './keyboard';

export function TabList<Name extends string>({
  label,
  names,
  activeName,
  onSelect,
}: {
  label: string;
  names: readonly Name[];
  activeName: Name | undefined;
  onSelect: (name: Name) => void;
}) {
  return (
    <div role="tablist" aria-label={label} onKeyDown={(event) => moveFocusByArrowKey(event, '[role="tab"]')}>
      {names.map((name) => (
        <button
          key={name}
          role="tab"
          aria-selected={name === activeName}
          tabIndex={name === activeName ? 0 : -1}
          onClick={() => onSelect(name)}
          onFocus={() => onSelect(name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}
