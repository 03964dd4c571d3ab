import { useLayoutEffect, useRef } from 'preact/hooks';
import { moveFocusByArrowKey } from '../controls/keyboard';
import type { Point } from '../state/selection';
import type { Command } from './commands';

/** A context menu at `position`, clamped to the viewport. */
export function ContextMenu({
  position,
  commands,
  onClose,
}: {
  position: Point;
  commands: readonly Command[];
  onClose: () => void;
}) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const menu = ref.current;
    if (!menu) return;
    menu.style.left = `${Math.max(0, Math.min(position.x, innerWidth - menu.offsetWidth - 4))}px`;
    menu.style.top = `${Math.max(0, Math.min(position.y, innerHeight - menu.offsetHeight - 4))}px`;
    menu.querySelector('button')?.focus();
  }, [position]);

  function onKeyDown(event: KeyboardEvent): void {
    moveFocusByArrowKey(event, 'button');
    if (event.key === 'Escape') onClose();
  }
  return (
    <div
      class="menu"
      role="menu"
      ref={ref}
      onKeyDown={onKeyDown}
      onFocusOut={({ relatedTarget }) => !ref.current?.contains(relatedTarget as Node) && onClose()}
    >
      {commands.map(({ title, key, run }) => (
        <button
          key={title}
          role="menuitem"
          tabIndex={-1}
          aria-keyshortcuts={key}
          onMouseEnter={({ currentTarget }) => currentTarget.focus()}
          onClick={() => {
            onClose();
            run();
          }}
        >
          {title}
          <kbd aria-hidden="true">{key}</kbd>
        </button>
      ))}
    </div>
  );
}
