// What could be switched off, and where column lineage is missing.

import { ask, request } from "../api.js";
import { html } from "../dom.js";
import {
  chip,
  choice,
  counted,
  dashboardLinks,
  doubts,
  jobLink,
  lead,
  number,
  ownerLinks,
  placed,
  quiet,
  section,
  sheet,
  when,
} from "../parts.js";
import { changed } from "../place.js";
import { handover, table } from "../tables.js";

const PERIODS = [7, 30, 90, 365].map((days) => [String(days), `${days} days`]);

export async function unused(place) {
  const days = PERIODS.find(([value]) => value === place.get("days"))?.[0] ?? "30";
  const reply = await ask("unused", { days });
  const { since, tables, stopped_jobs, columns, history, too_new } = reply;
  const isTooShort = !tables.length && too_new > 0;
  const seen = history.map(({ namespace, start, end }) => [
    ` The queries of ${namespace} are known from `,
    when(start),
    " to ",
    when(end),
    ".",
  ]);
  const records = tables.map(({ namespace, name, owners, last_written, last_read, jobs }) => ({
    namespace,
    name,
    owners,
    last_written,
    last_read,
    jobs: jobs.map((job) => job.name),
  }));
  const header = ["Table", "Owners", "Last written (UTC)", "Last read", "Could be switched off"];
  return sheet(
    html(
      "div",
      { class: "heading" },
      html(
        "h1",
        {},
        isTooShort ? "The history is too short" : counted(tables.length, "unused table"),
      ),
      choice("Not read for", PERIODS, days, (value) => changed({ days: value })),
      handover("unused", records),
    ),
    lead(
      "A table is unused if it is still written, and no job has read it since ",
      when(since),
      ".",
      too_new > 0 && ` Newer than that, and so not judged: ${counted(too_new, "table")}.`,
      seen.length ? seen : " No query log is loaded, so reads that send no event are not seen.",
    ),
    doubts(reply),
    tables.length > 0 &&
      table(header, tables, (each) => [
        placed(each),
        ownerLinks(each.owners),
        when(each.last_written),
        when(each.last_read) ?? "never",
        each.jobs.map((job) => html("div", {}, jobLink(job))),
      ]),
    section("Columns that nothing reads", columns, (listed) =>
      table(["Table", "Owners", "Columns"], listed, (each) => [
        placed(each),
        ownerLinks(each.owners),
        each.columns.join(", "),
      ]),
    ),
    section("Dashboards that nobody has viewed for 30 days", reply.dashboards, dashboardLinks),
    section(counted(stopped_jobs.length, "stopped job"), stopped_jobs, (listed) =>
      table(["Job", "Owners", "Last run (UTC)"], listed, (each) => [
        [jobLink(each), quiet(each.namespace)],
        ownerLinks(each.owners),
        when(each.last_run),
      ]),
    ),
  );
}

export async function coverage(_, signal) {
  const { jobs, complete, with_sql, gaps, truncated } = await request("sql/coverage", null, signal);
  return sheet(
    html("h1", {}, `${number(complete)} of ${counted(jobs, "job")} have complete column lineage`),
    lead(`SQL comes with ${counted(with_sql, "job")}. Past a gap, a column “may be affected”.`),
    truncated && html("p", {}, chip("Only the jobs that reported last are counted.", "warn")),
    gaps.length > 0 &&
      table(["Job", "Gap", "Reason"], gaps, ({ job, kind, reason }) => [
        [jobLink(job), quiet(job.namespace)],
        kind === "incomplete" ? chip("incomplete", "warn") : chip("SQL not understood", "bad"),
        reason,
      ]),
  );
}
