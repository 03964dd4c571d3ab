import { Slider } from '../controls';
import { controlState, notifyHost } from '../state/host';

/** The minimum run duration at each slider position, from left to right. 0 is unthrottled. */
const MIN_RUN_DURATIONS_SECONDS = [120, 40, 12, 4, 1.5, 0];

export function ThrottleSlider() {
  const seconds = controlState.value.throttleSeconds;
  const text = seconds === 0 ? 'full speed' : `at least ${seconds} s per run`;
  return (
    <label class="throttle" title={`Throttles a short run so that you can watch it: ${text}`}>
      speed
      <Slider
        label="speed"
        min={0}
        max={MIN_RUN_DURATIONS_SECONDS.length - 1}
        value={MIN_RUN_DURATIONS_SECONDS.indexOf(seconds)}
        aria-valuetext={text}
        onInput={(index) => notifyHost('setThrottle', MIN_RUN_DURATIONS_SECONDS[index])}
      />
    </label>
  );
}
