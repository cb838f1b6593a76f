// SVG neither measures nor shortens text by itself. The fonts are those of graph.css.

export const FONTS = {
  name: "600 13px system-ui, sans-serif",
  row: "12px system-ui, sans-serif",
  small: "11px system-ui, sans-serif",
};
const [LONGEST, KEPT] = [80, 6];
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

export function widthOf(text, font) {
  ruler.font = font;
  return ruler.measureText(text.slice(0, 2 * LONGEST)).width;
}

/** Keeps both ends. `from` is where it starts to differ from a name that would look the same. */
export function fitted(text, font, width, from = 0) {
  if (widthOf(text, font) <= width + 1) return text;
  const letters = [...text];
  const start = `${from ? "…" : ""}${letters.slice(from, from + KEPT).join("")}…`;
  const end = letters.slice(from + KEPT).slice(-LONGEST);
  while (end.length && widthOf(start + end.join(""), font) > width) end.shift();
  return start + end.join("");
}

/** Returns a function like `fitted` that keeps these texts apart. */
export function fittedAmong(texts) {
  const [distinct, known] = [[...new Set(texts)], new Map()];
  return (text, font, width) => {
    const [plain, room] = [fitted(text, font, width), `${font} ${width}`];
    if (plain === text) return text;
    if (!known.has(room))
      known.set(
        room,
        Map.groupBy(distinct, (each) => fitted(each, font, width)),
      );
    const twin = known
      .get(room)
      .get(plain)
      ?.find((each) => each !== text);
    const from = twin ? [...text].findIndex((letter, at) => letter !== [...twin][at]) : 0;
    return fitted(text, font, width, Math.max(0, from - 2));
  };
}

/** Returns a name's folder and its last part. In a path, a dot only starts a file's extension. */
export function inParts(name) {
  const at = name.replace(/\/$/, "").lastIndexOf(name.includes("/") ? "/" : ".");
  return at > 0 ? [name.slice(0, at), name.slice(at + 1)] : ["", name];
}
