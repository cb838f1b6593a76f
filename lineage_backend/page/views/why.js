import { ask } from "../api.js";
import { DAY_START, dateField, showDate } from "../dates.js";
import { html } from "../dom.js";
import { counted, doubts, isInDoubt, lead, link, notice, sheet, when } from "../parts.js";
import { changed } from "../place.js";
import { table } from "../tables.js";
import { FINDING, besideFindings, findingCells } from "./findings.js";

export async function why(place) {
  const reply = await ask("why", {
    key: place.get("key"),
    as_of: place.get("as_of"),
    since: place.get("from"),
  });
  const { findings, checked, since, unwatched } = reply;
  const scope = lead(
    `Checked ${counted(checked, "dataset")} at or upstream of this one. `,
    "Changes count since ",
    when(since),
    ".",
  );
  const field = showDate(
    dateField("from", DAY_START, (from) => changed({ from })),
    place.get("from"),
  );
  const controls = html(
    "div",
    { class: "controls" },
    html("label", {}, "Changes since (UTC)", field),
  );
  const blind =
    unwatched.length > 0 &&
    html(
      "details",
      {},
      html(
        "summary",
        {},
        `No known run writes ${counted(unwatched.length, "dataset")}, so a fault there would not show`,
      ),
      html(
        "ul",
        {},
        unwatched.map((each) => html("li", {}, link(each))),
      ),
    );
  const nothing = isInDoubt(reply) ? "It cannot be told whether all is well" : "Nothing was found";
  if (!findings.length) return sheet(controls, notice(nothing, scope, blind), doubts(reply));
  return sheet(
    controls,
    html("h2", {}, `${counted(findings.length, "finding")}, by root cause`),
    scope,
    table(FINDING, findings, findingCells),
    doubts(besideFindings(reply)),
    blind,
  );
}
