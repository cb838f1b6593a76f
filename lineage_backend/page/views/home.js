import { ask } from "../api.js";
import { html } from "../dom.js";
import { lead, notice, quiet, sheet, title } from "../parts.js";
import { lineageOf } from "../place.js";

export async function home(place) {
  const q = place.get("q");
  const { datasets } = await ask("search", { q, limit: 60, include_deleted: place.has("as_of") });
  if (!datasets.length) return sheet(q ? notice(`Nothing matches “${q}”`) : firstSteps());
  const cards = datasets.map((each) =>
    html("li", {}, html("a", { href: lineageOf(each) }, title(each), quiet(each.namespace))),
  );
  return sheet(
    html("h1", {}, q ? `Matches for “${q}”` : "Where does it come from, and what depends on it?"),
    !q && lead("Press ", html("kbd", {}, "/"), " to search, or start from one of these."),
    html("ul", { class: "cards" }, cards),
  );
}

const firstSteps = () =>
  notice(
    "No lineage yet",
    html("p", {}, "Point your jobs at this server, or load events that you have saved."),
    html("pre", {}, `OPENLINEAGE_URL=${location.origin}\nlineage-backend load events.ndjson`),
  );
