import { ask } from "../api.js";
import { html } from "../dom.js";
import { Camera } from "../graph/camera.js";
import { drawing } from "../graph/drawing.js";
import { saveSvg } from "../graph/export.js";
import { laidOut } from "../graph/layout.js";
import { loaded } from "../graph/loading.js";
import { visible } from "../graph/visible.js";
import { chip, choice, counted, stateName, tick, toneOf } from "../parts.js";
import { changed } from "../place.js";
import { foldPanel, panel } from "./panel.js";

const DEPTHS = [...["1", "2", "3", "5", "10"].map((each) => [each, each]), ["0", "all"]];
const camera = new Camera();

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
  const canvas = camera.canvas(picture, layout, framing, graph.chosen?.key ?? dataset.key);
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
    zoomButtons(),
    legend(shown, graph, place),
  );
  const details =
    !place.has("wide") && (fold ? foldPanel(fold) : panel(overview, place, graph.columnEdges));
  return html("div", { class: "lineage" }, stage, details);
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

function legend({ boxes, links }, { truncated, columnEdges }, place) {
  const tables = [...boxes.values()].filter((box) => !box.isFold && !box.job).length;
  const states = ["COMPLETE", "RUNNING", "FAIL", "ABORT"];
  return html(
    "div",
    { class: "legend" },
    links.length ? counted(tables, "table") : chip("No lineage is known of this table.", "warn"),
    place.has("column") && !columnEdges.length && chip("This column has no lineage.", "warn"),
    truncated && chip("Only the nearest part is shown.", "warn"),
    html("span", { class: "gap" }),
    html(
      "span",
      { class: "states" },
      "Last run: ",
      states.map((state) => chip(stateName(state), toneOf(state))),
    ),
  );
}
