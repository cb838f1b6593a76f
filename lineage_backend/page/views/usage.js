// Who reads a table, and how.

import { ask } from "../api.js";
import { html } from "../dom.js";
import { lead, notice, number, section, sheet, when } from "../parts.js";
import { query } from "../place.js";
import { table } from "../tables.js";

export const queries = (count) => `${number(count)} ${count === 1 ? "query" : "queries"}`;

export async function usage(place) {
  const key = place.get("key");
  const reply = await ask("usage", { key });
  if (!reply.total) {
    const how = html("pre", {}, "lineage-backend sync postgresql://reader@db:5432/shop");
    return sheet(notice("No logged query has read this table", "Load a query log, or:", how));
  }
  const part = (heading, noun, listed, shown) =>
    section(heading, listed, () =>
      table([noun, "Queries", "Last (UTC)"], listed, (each) => [
        shown(each.name),
        number(each.queries),
        when(each.last) ?? "never",
      ]),
    );
  const toImpact = (column) => html("a", { href: query({ key, view: "impact", column }) }, column);
  const unclear = ` Of ${number(reply.unclear)} it is not known which columns they use.`;
  return sheet(
    lead(`${queries(reply.total)} from logs read this table.`, reply.unclear > 0 && unclear),
    part("Readers", "User", reply.users, (name) => name),
    part("Columns", "Column", reply.columns, toImpact),
    part("Read together with", "Table", reply.joins, (name) => name),
    part("Commonest queries", "Query", reply.queries, (text) => html("pre", {}, text)),
  );
}
