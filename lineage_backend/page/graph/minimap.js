// The whole graph in small, with the part that is shown. A press moves to that place.

import { svg } from "../dom.js";

export function minimap({ spots, width, height }, moveTo) {
  const shown = svg("rect", { class: "shown" });
  const boxes = [...spots.values()].map(({ x, y, width, height }) =>
    svg("rect", { x, y, width, height }),
  );
  const press = ({ buttons, clientX, clientY }) =>
    buttons === 1 &&
    moveTo(new DOMPoint(clientX, clientY).matrixTransform(map.getScreenCTM().inverse()));
  const frame = { class: "minimap", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" };
  const map = svg("svg", { ...frame, onpointerdown: press, onpointermove: press }, boxes, shown);
  return {
    element: map,
    show(part) {
      for (const [name, value] of Object.entries(part)) shown.setAttribute(name, value);
      const slack = Math.min(
        part.x + part.width - width,
        part.y + part.height - height,
        -part.x,
        -part.y,
      );
      map.toggleAttribute("hidden", slack > -20);
    },
  };
}
