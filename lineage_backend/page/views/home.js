import { ask } from "../api.js";
import { html } from "../dom.js";
import {
  counted,
  dashboardLinks,
  doubts,
  isInDoubt,
  lead,
  notice,
  number,
  sheet,
  when,
} from "../parts.js";
import { query } from "../place.js";
import { table } from "../tables.js";
import { cards } from "./browse.js";
import { FINDING, besideFindings, findingCells } from "./findings.js";
import { noteOn } from "./notes.js";

export async function home(place) {
  const as_of = place.get("as_of");
  const [reply, { datasets }] = await Promise.all([
    ask("status", { as_of }),
    ask("search", { limit: 12, include_deleted: place.has("as_of") }),
  ]);
  const { causes, checked, last_event } = reply;
  if (!last_event && !datasets.length) return sheet(firstSteps());
  const nothing = isInDoubt(reply) ? "It cannot be told whether all is well" : "Nothing was found";
  const found = causes.length ? counted(causes.length, "root cause") : nothing;
  const scope = [`Checked ${counted(checked, "dataset")}. Last event: `, when(last_event), "."];
  const below = ({ dataset, downstream }) =>
    downstream > 0 &&
    html(
      dataset ? "a" : "span",
      { href: dataset && query({ key: dataset.key, view: "impact" }) },
      counted(downstream, "table"),
    );
  return sheet(
    html("h1", {}, last_event ? found : "No event has come, so nothing is known of any job"),
    last_event && lead(scope),
    last_event && totals(reply),
    doubts(besideFindings(reply)),
    causes.length > 0 &&
      table([...FINDING, "Downstream"], causes, (each) => {
        const [kind, finding, ...rest] = findingCells(each);
        return [
          kind,
          [finding, !as_of && noteOn(each)],
          ...rest,
          [below(each), dashboardLinks(each.dashboards)],
        ];
      }),
    html("h2", {}, "Most used"),
    lead("Press ", html("kbd", {}, "/"), " to search, or start from one of these."),
    cards(datasets),
  );
}

function totals({ causes, checked }) {
  const broken = causes.filter(({ state }) => state === "broken");
  const dashboards = new Set(broken.flatMap((each) => each.dashboards.map(({ key }) => key)));
  const total = (count, label, tone) =>
    html("li", { class: count ? tone : "plain" }, html("strong", {}, number(count)), label);
  return html(
    "ul",
    { class: "totals" },
    total(broken.length, "broken", "bad"),
    total(causes.length - broken.length, "unknown or warning", "warn"),
    total(dashboards.size, "dashboards reached", "bad"),
    total(causes.filter(({ note }) => note).length, "acknowledged", "busy"),
    total(checked, "datasets checked", "plain"),
  );
}

function firstSteps() {
  const url = new URL(".", location).href.slice(0, -1);
  const event = {
    eventType: "COMPLETE",
    eventTime: new Date().toISOString(),
    run: { runId: "0195a3c2-7d10-7000-8000-3f2b6c1d9e55" },
    job: { namespace: "example", name: "revenue" },
    inputs: [{ namespace: "example", name: "raw.orders" }],
    outputs: [{ namespace: "example", name: "mart.revenue" }],
  };
  const step = (words, command) => [html("p", {}, words), html("pre", {}, command)];
  return notice(
    "No lineage yet",
    step("Read a database:", `lineage-backend sync postgresql://reader@db:5432/shop --url ${url}`),
    step("Or point your jobs at this server:", `OPENLINEAGE_URL=${url}`),
    step("Or load events that you have saved:", `lineage-backend load events.ndjson --url ${url}`),
    step("Or try one event:", `curl ${url}/api/v1/lineage -d '${JSON.stringify(event)}'`),
  );
}
