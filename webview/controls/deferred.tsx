import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';

/** Renders `children` `delayMs` after the first paint. */
export function Deferred({ delayMs = 0, children }: { delayMs?: number; children: ComponentChildren }) {
  const [isReady, setIsReady] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setIsReady(true), delayMs);
    return () => clearTimeout(timer);
  }, [delayMs]);
  return isReady ? children : null;
}
