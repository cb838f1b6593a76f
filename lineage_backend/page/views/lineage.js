import { ask } from "../api.js";
import { html } from "../dom.js";
import { Camera } from "../graph/camera.js";
import { drawing } from "../graph/drawing.js";
import { saveSvg } from "../graph/export.js";
import { laidOut } from "../graph/layout.js";
import { loaded } from "../graph/loading.js";
import { visible } from "../graph/visible.js";
import { chip, choice, counted, stateName, tick, toneOf } from "../parts.js";
import { changed, go, here } from "../place.js";
import { foldPanel, panel } from "./panel.js";

const DEPTHS = [...["1", "2", "3", "5", "10"].map((each) => [each, each]), ["0", "all"]];
const camera = new Camera();
let sought = "";

export async function lineage(place, { dataset }, signal) {
  const [depth, at] = [place.get("depth") ?? "2", place.get("at") ?? dataset.key];
  const [graph, overview] = await Promise.all([
    loaded(place, dataset.key, Number(depth)),
    ask("overview", { key: at, as_of: place.get("as_of") }),
  ]);
  const isPathAlone = graph.chosen && place.has("alone");
  const shown = visible(graph, place, isPathAlone ? 0 : Number(depth) || Infinity);
  signal.throwIfAborted();
  const layout = await laidOut(shown);
  const fold = shown.boxes.get(place.get("fold"));
  const picture = drawing(shown, layout, fold?.key ?? at);
  const framing = JSON.stringify([dataset.key, depth, Boolean(isPathAlone)]);
  const canvas = camera.canvas(picture, layout, framing, graph.chosen?.key ?? dataset.key, {
    at: place.get("at"),
    column: graph.chosen && JSON.stringify([graph.chosen, place.has("indirect")]),
  });
  const controls = html(
    "div",
    { class: "controls" },
    choice("Depth", DEPTHS, depth, (hops) => changed({ depth: hops })),
    tick("Deleted tables", place.has("deleted"), (deleted) => changed({ deleted })),
    !place.has("as_of") &&
      tick("Jobs by parent", place.has("parents"), (parents) => changed({ parents })),
    tick("Details", !place.has("wide"), (on) => changed({ wide: on ? null : "1" })),
    place.has("column") && columnControls(place),
    html("span", { class: "gap" }),
    html("button", { onclick: () => saveSvg(picture, layout, dataset.name) }, "Export SVG"),
  );
  const stage = html(
    "div",
    { class: "stage" },
    controls,
    canvas,
    legend(shown, graph, place, [finder(graph, at), zoomButtons()]),
  );
  const details =
    !place.has("wide") && (fold ? foldPanel(fold) : panel(overview, place, graph.columnEdges));
  return html("div", { class: "lineage" }, stage, details);
}

/** Each Enter goes to the next table whose name has the text, even one that is folded away. */
function finder({ tables }, at) {
  function onkeydown({ key, target }) {
    target.setCustomValidity("");
    if (key !== "Enter" || !(sought = target.value.trim().toLowerCase())) return;
    const found = [...tables]
      .filter(([, each]) => !each.job && each.name.toLowerCase().includes(sought))
      .map(([each]) => each);
    const next = found[(found.indexOf(at) + 1) % found.length];
    if (next)
      return go(
        changed({ at: next, fold: null, show: [...new Set([...here().getAll("show"), next])] }),
      );
    target.setCustomValidity("No table in this graph has that in its name.");
    target.reportValidity();
  }
  const label = "Find in the graph";
  return html("input", {
    type: "search",
    class: "finder",
    value: sought,
    placeholder: label,
    "aria-label": label,
    "data-focus": label,
    onkeydown,
  });
}

const zoomButtons = () =>
  html(
    "div",
    { class: "zoom" },
    html("button", { onclick: () => camera.zoom(1 / 1.3), "aria-label": "Zoom out" }, "−"),
    html("button", { onclick: () => camera.zoom(1.3), "aria-label": "Zoom in" }, "+"),
    html("button", { onclick: () => camera.fit() }, "Fit"),
  );

const columnControls = (place) => [
  tick("Filters and joins", place.has("indirect"), (indirect) => changed({ indirect })),
  tick("Path alone", place.has("alone"), (alone) => changed({ alone })),
  html("a", { href: changed({ column: null, of: null, indirect: null, alone: null }) }, "Clear"),
];

function legend({ boxes }, { truncated, columnEdges, edges }, place, tools) {
  const tables = [...boxes.values()].filter((box) => !box.isFold && !box.job).length;
  const states = ["COMPLETE", "RUNNING", "FAIL", "ABORT"];
  return html(
    "div",
    { class: "legend" },
    edges.length ? counted(tables, "table") : chip("No lineage is known of this table.", "warn"),
    place.has("column") && !columnEdges.length && chip("This column has no lineage.", "warn"),
    truncated && chip("Only the nearest part is shown.", "warn"),
    html("span", { class: "gap" }),
    html(
      "span",
      { class: "states" },
      "Last run: ",
      states.map((state) => chip(stateName(state), toneOf(state))),
    ),
    tools,
  );
}
