// Saves the whole graph as a file that needs no style sheet and links to nothing.

import { download, svg } from "../dom.js";

const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "opacity", "fill-opacity"];
const TYPE = ["font-family", "font-size", "font-weight", "text-decoration"];
const KEPT = ["d", "x", "y", "width", "height", "rx", "transform", "text-anchor"];
// XML has no way to write these.
const NOT_XML = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

export function saveSvg(picture, { width, height }, name) {
  const paper = svg("rect", {
    width,
    height,
    fill: getComputedStyle(document.body).backgroundColor,
  });
  const frame = { width, height, viewBox: `0 0 ${width} ${height}` };
  const file = svg("svg", frame, paper, [...picture.children].map(copy));
  const text = new XMLSerializer().serializeToString(file).replace(NOT_XML, "\ufffd");
  download(`${name}.svg`, "image/svg+xml", text);
}

function copy(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.matches(".opener")) return null;
  const style = getComputedStyle(node);
  const looks = node.tagName === "text" ? [...PAINT, ...TYPE] : PAINT;
  const attributes = Object.fromEntries([
    ...KEPT.map((name) => [name, node.getAttribute(name)]),
    ...looks.map((name) => [
      name,
      style.getPropertyValue(name).replace("rgba(0, 0, 0, 0)", "none"),
    ]),
  ]);
  return svg(node.tagName === "a" ? "g" : node.tagName, attributes, [...node.childNodes].map(copy));
}
