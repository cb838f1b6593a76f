// Lists of tables: by namespace, folder, owner and tag, and those that match a search.

import { ask } from "../api.js";
import { html } from "../dom.js";
import {
  chip,
  counted,
  dashboardLinks,
  filterFor,
  lead,
  link,
  notice,
  number,
  ownerLinks,
  platformOf,
  quiet,
  section,
  sheet,
  tagLinks,
  title,
  when,
} from "../parts.js";
import { changed, lineageOf, query } from "../place.js";
import { PAGE, offsetOf, pager, sortingOf, table } from "../tables.js";
import { troubleChips } from "./findings.js";
import { jobTable } from "./jobs.js";
import { queries } from "./usage.js";

const FILTERS = {
  namespace: "Namespace",
  folder: "Database, schema or folder",
  owner: "Owner",
  tag: "Tag",
};
const LONG_LIST = 12;

export async function browsing(place, signal) {
  const wanted = Object.fromEntries(Object.keys(FILTERS).map((name) => [name, place.get(name)]));
  const page = { limit: PAGE, offset: offsetOf(place) };
  const [reply, owned] = await Promise.all([
    ask("datasets", { ...wanted, ...page, ...sortingOf(place) }),
    wanted.owner ? ask("jobs", { owner: wanted.owner, ...page }) : { jobs: [], total: 0 },
  ]);
  const trouble = troubleChips(
    reply.datasets.map(({ key }) => key),
    signal,
  );
  const chosen = Object.entries(wanted)
    .filter(([, value]) => value)
    .map(([name, value]) => {
      // Leaving a schema leads to its database.
      const wider =
        name === "folder"
          ? value.replace(value.includes("/") ? /[^/]*\/$/ : /[^.]*\.?$/, "")
          : null;
      const marks = { class: "chip plain", "aria-label": `Leave ${value}` };
      return html(
        "a",
        { href: changed({ [name]: wider === value ? null : wider, offset: null }), ...marks },
        `${value} ✕`,
      );
    });
  const { tag } = wanted;
  const groups = Object.keys(FILTERS)
    .filter((name) => name === "folder" || !wanted[name])
    .map((name) => group(name, reply[`${name}s`]));
  const list = html(
    "div",
    {},
    html(
      "h1",
      {},
      counted(reply.total, "table"),
      owned.total > 0 && ` and ${counted(owned.total, "job")}`,
    ),
    html(
      "p",
      {},
      chosen,
      tag && html("a", { href: query({ view: "tags", tag }) }, "Where its values go"),
    ),
    reply.datasets.length > 0 &&
      table(
        ["Name", "Platform", "Written", "Use", "Owners and tags"],
        reply.datasets,
        (each) => [
          [
            link(each),
            " ",
            trouble.get(each.key),
            each.description && html("div", { class: "quiet brief" }, each.description),
          ],
          platform(each, reply.datasets),
          when(each.last_written),
          use(each),
          [ownerLinks(each.owners), tagLinks(each.tags)],
        ],
        { isPage: reply.total > PAGE, sorts: ["name", "namespace", "last_written", "use"] },
      ),
    owned.jobs.length > 0 && jobTable(owned.jobs, owned.total),
    pager(place, Math.max(reply.total, owned.total)),
  );
  return sheet(html("div", { class: "browse" }, html("div", { class: "groups" }, groups), list));
}

/** Only their whole namespaces tell tables of one name apart. */
function platform({ namespace, name }, listed) {
  const isShared = listed.some((each) => each.name === name && each.namespace !== namespace);
  return html("span", { title: namespace }, chip(isShared ? namespace : platformOf(namespace)));
}

const use = ({ readers, queries: count }) =>
  [readers > 0 && counted(readers, "reader"), count > 0 && queries(count)]
    .filter(Boolean)
    .join(", ");

function group(filter, members) {
  const items = members.map(({ name, count }) =>
    html(
      "li",
      {},
      html("a", { href: changed({ [filter]: name, offset: null }) }, name),
      quiet(number(count)),
    ),
  );
  const list = html("ul", {}, items);
  return section(FILTERS[filter], items, () => [
    items.length > LONG_LIST && filterFor(list, "Filter"),
    list,
  ]);
}

export async function results(place) {
  const [q, include_deleted] = [place.get("q"), place.has("as_of")];
  const reply = await ask("search", { q, include_deleted, limit: PAGE, offset: offsetOf(place) });
  const { datasets, total, jobs, job_total, owners, tags, dashboards } = reply;
  const labels = [...ownerLinks(owners), ...tagLinks(tags)];
  const cut =
    reply.truncated && lead("A table has more than the 20,000 columns that are searched.");
  if (!(total || job_total || labels.length || dashboards.length))
    return sheet(notice(`Nothing matches “${q}”`, cut));
  return sheet(
    html("h1", {}, `Matches for “${q}”`),
    cut,
    section("Owners and tags", labels, () => html("p", {}, labels)),
    section(counted(total, "table"), datasets, cards),
    section(counted(dashboards.length, "dashboard"), dashboards, dashboardLinks),
    section(counted(job_total, "job"), jobs, () => jobTable(jobs, job_total)),
    pager(place, Math.max(total, job_total)),
  );
}

export const cards = (datasets) =>
  html(
    "ul",
    { class: "cards" },
    datasets.map((each) =>
      html(
        "li",
        {},
        html(
          "a",
          { href: lineageOf(each) },
          title(each),
          each.description && html("div", { class: "quiet brief" }, each.description),
          html(
            "div",
            { class: "quiet" },
            platform(each, datasets),
            when(each.last_written),
            each.last_written && use(each) && " · ",
            use(each),
          ),
        ),
      ),
    ),
  );
