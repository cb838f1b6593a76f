import { ask } from "../api.js";
import { html } from "../dom.js";
import { chip, counted, cutShort, doer, lead, link, notice } from "../parts.js";
import { quiet, sheet, table, way, when } from "../parts.js";

const KINDS = {
  failed_run: ["failed run", "bad"],
  silent_run: ["silent run", "bad"],
  failed_check: ["failed check", "bad"],
  dropped: ["dropped", "bad"],
  schema_change: ["schema change", "warn"],
  row_count: ["row count", "warn"],
  late: ["late", "warn"],
  stale: ["stale", "warn"],
};

export async function why(place) {
  const reply = await ask("why", { key: place.get("key"), as_of: place.get("as_of") });
  const { findings, checked, since } = reply;
  const scope = lead(
    `Checked ${counted(checked, "dataset")} at or upstream of this one. `,
    "Changes count since ",
    when(since),
    " UTC.",
  );
  if (!findings.length) return sheet(cutShort(reply), notice("Nothing was found", scope));
  return sheet(
    html("h2", {}, `${counted(findings.length, "finding")}, the earliest first`),
    scope,
    cutShort(reply),
    table(["When (UTC)", "Kind", "Finding", "Job and run"], findings, (each) => [
      when(each.time),
      chip(...KINDS[each.kind]),
      [
        link(each.dataset),
        html("p", { class: "finding" }, each.message),
        each.distance > 0 && quiet(way(each.path)),
      ],
      doer(each.run),
    ]),
  );
}
