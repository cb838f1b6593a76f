// SVG neither measures nor shortens text by itself. The fonts are those of graph.css.

export const FONTS = {
  name: "600 13px system-ui, sans-serif",
  row: "12px system-ui, sans-serif",
  small: "11px system-ui, sans-serif",
};
const LONGEST = 80;
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

export function widthOf(text, font) {
  ruler.font = font;
  return ruler.measureText(text.slice(0, 2 * LONGEST)).width;
}

/** Keeps the end, which is what tells `a.b.c` from `a.b.d`. */
export function fitted(text, font, width) {
  if (widthOf(text, font) <= width + 1) return text;
  const letters = [...text].slice(-LONGEST);
  while (letters.length > 1 && widthOf(`…${letters.join("")}`, font) > width) letters.shift();
  return `…${letters.join("")}`;
}

/** Breaks a long text in two, after the separator that is nearest its middle. */
export function inLines(text, font, width) {
  if (widthOf(text, font) <= width) return [text];
  const off = (place) => Math.abs(place - text.length / 2);
  const breaks = [...text.matchAll(/[._/ -](?=.)/g)].map(({ index }) => index + 1);
  const [place] = breaks.sort((a, b) => off(a) - off(b));
  return place ? [text.slice(0, place), text.slice(place)] : [text];
}
