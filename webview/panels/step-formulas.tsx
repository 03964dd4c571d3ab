import { signal } from '@preact/signals';
import type Katex from 'katex';
import 'katex/dist/katex.css';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { TraceStepView } from '../../src/protocol/queries';
import { useSize } from '../controls/use-size';

const FONT_SIZES_PX = [17, 15, 14, 13, 12, 11];

/** Loaded on demand: KaTeX is a quarter of the webview's code, and only this panel uses it. */
const katex = signal<typeof Katex | undefined>(undefined);

/** Sets the index of a sum beside it, which takes less height. */
function Tex({ source }: { source: string }) {
  const ref = useRef<HTMLSpanElement>(null);
  useLayoutEffect(
    () =>
      ref.current
        ? katex.value?.render(
            `\\displaystyle ${source.replaceAll('\\sum', '\\sum\\nolimits')}`,
            ref.current,
            { throwOnError: false, strict: false },
          )
        : undefined,
    [source],
  );
  return <span ref={ref} />;
}

/** Uses the largest font size at which the formulas need no scrolling. */
function fitFormulas(container: HTMLElement | null): void {
  if (!container) return;
  for (const fontSize of FONT_SIZES_PX) {
    container.style.setProperty('--formula-size', `${fontSize}px`);
    if (container.scrollHeight <= container.clientHeight && container.scrollWidth <= container.clientWidth)
      return;
  }
}

export function StepFormulas({ formulas }: Pick<TraceStepView, 'formulas'>) {
  const ref = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(ref);
  useLayoutEffect(() => void import('katex').then((katexModule) => (katex.value = katexModule.default)), []);
  useLayoutEffect(() => fitFormulas(ref.current), [JSON.stringify(formulas), katex.value, width, height]);
  useEffect(() => {
    // KaTeX's fonts load on first use, and change the widths.
    const refit = () => fitFormulas(ref.current);
    document.fonts.addEventListener('loadingdone', refit);
    return () => document.fonts.removeEventListener('loadingdone', refit);
  }, []);
  return (
    <div class="formula-list" ref={ref} aria-live="polite">
      {katex.value &&
        formulas.map(({ symbolic, numeric }, index) => (
          <p key={index} class="formula">
            <Tex source={symbolic} /> <Tex source={`= ${numeric}`} />
          </p>
        ))}
    </div>
  );
}
