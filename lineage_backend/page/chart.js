import { svg } from "./dom.js";

const [WIDTH, HEIGHT, LEAST_BARS] = [300, 56, 12];

/** Each bar has a `value` and a `label`, and may have a `tone`. The oldest comes first. */
export function barChart(bars) {
  const most = Math.max(Number.MIN_VALUE, ...bars.map(({ value }) => value));
  const step = WIDTH / Math.max(bars.length, LEAST_BARS);
  const shapes = bars.map(({ value, label, tone }, place) => {
    const height = Math.max(2, (HEIGHT * value) / most);
    const shape = { x: place * step, y: HEIGHT - height, width: step * 0.85, height, class: tone };
    return svg("rect", shape, svg("title", {}, label));
  });
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img" };
  const label = bars.map((bar) => bar.label).join("; ");
  return svg("svg", { ...frame, class: "chart", "aria-label": label }, shapes);
}
