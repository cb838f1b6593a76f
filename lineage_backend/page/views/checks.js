import { ask } from "../api.js";
import { html } from "../dom.js";
import { chip, counted, lead, minute, notice, quiet, sheet, when } from "../parts.js";
import { query } from "../place.js";
import { table } from "../tables.js";

const TONES = { passing: "good", failing: "bad" };
const RESULTS = { passed: ["✓", "good"], failed: ["✕", "bad"], no_result: ["–", "plain"] };
const SHOWN = 30;

export async function checks(place) {
  const { checks } = await ask("checks", { key: place.get("key"), as_of: place.get("as_of") });
  if (!checks.length) return sheet(notice("No run has reported a check of this table"));
  const failingFirst = checks.toSorted((a, b) => (b.state === "failing") - (a.state === "failing"));
  return sheet(
    html("h2", {}, counted(checks.length, "check")),
    lead("The latest result is on the right."),
    table(["Check", "State", "Since (UTC)", "Found", "Results"], failingFirst, (each) => [
      [
        each.name,
        quiet([each.column, each.severity === "warn" && "only warns"].filter(Boolean).join(", ")),
      ],
      chip(
        each.state.replace("_", " "),
        each.state === "failing" && each.severity === "warn" ? "warn" : TONES[each.state],
      ),
      when(each.since),
      each.history[0].actual,
      each.history.slice(0, SHOWN).toReversed().map(result),
    ]),
  );
}

function result({ outcome, actual, by }) {
  const [sign, tone] = RESULTS[outcome];
  const title = `${minute(by.time)}: ${outcome.replace("_", " ")}${actual ? `, found ${actual}` : ""}`;
  const href = by.run_id && query({ run: by.run_id });
  return html("a", { class: `result ${tone}`, href, title, "aria-label": title }, sign);
}
