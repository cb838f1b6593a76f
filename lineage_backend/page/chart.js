import { html, svg } from "./dom.js";
import { minute } from "./parts.js";
import { query } from "./place.js";

const [WIDTH, HEIGHT] = [300, 56];

/** Each bar has a `value` and the run that it is `by`, and may have a `tone`. The oldest is first. */
export function barChart(bars, spelled) {
  const most = Math.max(Number.MIN_VALUE, ...bars.map(({ value }) => value));
  const step = WIDTH / bars.length;
  const width = Math.min(step * 0.8, 24);
  const shapes = bars.map(({ value, by, tone }, place) => {
    const height = Math.max(2, (HEIGHT * value) / most);
    const x = (place + 0.5) * step - width / 2;
    const label = `${minute(by.time)} UTC: ${spelled(value)}`;
    return svg(
      "a",
      { href: by.run_id && query({ run: by.run_id }), "aria-label": label },
      svg("rect", { x, y: HEIGHT - height, width, height, class: tone }, svg("title", {}, label)),
    );
  });
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" };
  const axis = (side, ends) =>
    html(
      "div",
      { class: `axis ${side}` },
      [...new Set(ends)].map((end) => html("span", {}, end)),
    );
  const dates = [bars[0], bars.at(-1)].map(({ by }) => minute(by.time));
  return html(
    "figure",
    { class: "chart" },
    axis("values", [spelled(most), "0"]),
    svg("svg", frame, shapes),
    axis("dates", dates),
  );
}
