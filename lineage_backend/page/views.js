// Which view a URL means, and the tabs above it.

import { ask } from "./api.js";
import { html } from "./dom.js";
import { quiet } from "./parts.js";
import { isOfToday, litColumn, query } from "./place.js";
import { browsing, results } from "./views/browse.js";
import { changes } from "./views/changes.js";
import { checks } from "./views/checks.js";
import { corrections, edit } from "./views/edit.js";
import { failure } from "./views/failure.js";
import { troubleChips } from "./views/findings.js";
import { home } from "./views/home.js";
import { impact } from "./views/impact.js";
import { job, jobs, run } from "./views/jobs.js";
import { lineage } from "./views/lineage.js";
import { path } from "./views/path.js";
import { tags } from "./views/tags.js";
import { coverage, unused } from "./views/upkeep.js";
import { usage } from "./views/usage.js";
import { why } from "./views/why.js";

const OF_A_DATASET = new Map([
  [null, ["Lineage", lineage]],
  ["impact", ["Impact", impact]],
  ["why", ["Why", why]],
  ["checks", ["Checks", checks]],
  ["usage", ["Usage", usage]],
  ["changes", ["Changes", changes]],
  ["path", ["Path", path]],
  ["edit", ["Edit", edit]],
]);
const OF_THE_PLATFORM = new Map([
  [null, ["Status", home]],
  ["browse", ["Tables", browsing]],
  ["jobs", ["Jobs", jobs]],
  ["unused", ["Unused", unused]],
  ["coverage", ["SQL coverage", coverage]],
  ["corrections", ["Corrections", corrections]],
]);
let lastTrouble = {};

export async function contentOf(place, signal) {
  const failed = (error) => failure(error, signal);
  const as_of = place.get("as_of");
  if (!place.has("key")) {
    const [view, content] = ofThePlatform(place);
    const above = tabs(OF_THE_PLATFORM, view, (each) => query({ view: each, as_of }));
    return [html("div", { class: "subject" }, above), await content(place, signal).catch(failed)];
  }
  const view = OF_A_DATASET.has(place.get("view")) ? place.get("view") : null;
  const isPast = as_of && !isOfToday(place);
  const overview = await ask("overview", { key: place.get("key"), as_of: isPast && as_of });
  const body = await OF_A_DATASET.get(view)[1](place, overview, signal).catch(failed);
  const { key, name, namespace } = overview.dataset;
  const urlOf = (each) => query({ key, view: each, as_of, ...litColumn(key, each) });
  const names = html("div", {}, html("h1", {}, name), quiet(namespace));
  const above = [names, tabs(OF_A_DATASET, view, urlOf), !isPast && trouble(key, view)];
  return [html("div", { class: "subject" }, above), body];
}

function ofThePlatform(place) {
  const view = place.get("view");
  if (place.has("run")) return ["jobs", run];
  if (place.has("job")) return ["jobs", job];
  if (view === "tags") return ["browse", tags];
  if (OF_THE_PLATFORM.has(view) && view) return [view, OF_THE_PLATFORM.get(view)[1]];
  return place.has("q") ? [undefined, results] : [null, home];
}

function tabs(views, current, urlOf) {
  const links = [...views].map(([view, [label]]) => {
    const marks = { "aria-current": view === current && "page", "data-focus": label };
    return html("a", { href: urlOf(view), ...marks }, label);
  });
  return html("nav", { "aria-label": "Views" }, links);
}

/** It looks at the whole platform, so a click within the graph does not ask again. */
function trouble(key, view) {
  const { search } = location;
  const isSame = lastTrouble.key === key && lastTrouble.view === view;
  const chip =
    isSame && lastTrouble.search !== search ? lastTrouble.chip : troubleChips([key]).get(key);
  lastTrouble = { key, view, search, chip };
  return chip;
}
