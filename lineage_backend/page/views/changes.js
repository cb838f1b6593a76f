import { ask } from "../api.js";
import { DAY_START, dateField, inUtc, showDate } from "../dates.js";
import { html } from "../dom.js";
import {
  chip,
  counted,
  cutShort,
  doer,
  link,
  minute,
  notice,
  quiet,
  sheet,
  when,
} from "../parts.js";
import { changed } from "../place.js";
import { sqlChange } from "../sql.js";
import { table } from "../tables.js";

const WEEK = 7 * 24 * 3600 * 1000;
const TONES = { added: "good", removed: "bad", retyped: "warn", changed: "warn" };

export async function changes(place, { versions }) {
  const end = place.get("as_of");
  const lastWritten = Date.parse(versions[0]?.by.time ?? end) || Date.now();
  const from = place.get("from") ?? new Date(lastWritten - WEEK).toISOString();
  const field = showDate(
    dateField("from", DAY_START, (time) => changed({ from: time })),
    from,
  );
  const controls = html("div", { class: "controls" }, html("label", {}, "Since (UTC)", field));
  if (inUtc(from) > inUtc(end ?? new Date().toISOString())) {
    return sheet(controls, notice(`“Since” must not be later than ${end ? "“As of”" : "now"}`));
  }
  const reply = await ask("diff", { key: place.get("key"), from, to: end });
  const until = end ? `${minute(reply.end)} UTC` : "now";
  return sheet(
    controls,
    cutShort(reply),
    reply.changes.length
      ? [
          html("h2", {}, `${counted(reply.changes.length, "change")} until ${until}`),
          table(
            ["When (UTC)", "Change", "What", "Job and run"],
            reply.changes.toSorted(newestFirst),
            cells,
          ),
        ]
      : notice(`No change until ${until}`),
  );
}

const newestFirst = (a, b) => Date.parse(b.by.time) - Date.parse(a.by.time);

const cells = (each) => [
  when(each.by.time),
  chip(`${each.kind.replace("_", " ")} ${each.change}`, TONES[each.change]),
  [
    each.source && [link(each.source), " → "],
    link(each.target),
    each.kind === "logic" && sqlChange(each.before, each.after),
    quiet(
      [each.indirect && "indirect", each.type_before, each.type_after].filter(Boolean).join(" → "),
    ),
  ],
  each.by.job ? doer(each.by) : "a dataset event",
];
