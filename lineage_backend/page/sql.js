// SQL in colour, and a change in it. Both are built of text nodes.

import { html } from "./dom.js";

const KEYWORDS =
  "all and as asc between by case create cross delete desc distinct else end exists from full " +
  "group having in inner insert into is join left like limit merge not null on or order outer " +
  "over partition qualify right select set table then union update using values view when where with";
const TOKENS = new RegExp(
  String.raw`(?<comment>--.*|/\*[^]*?(?:\*/|$))|(?<string>'[^']*'?)|"[^"]*"` +
    String.raw`|(?<keyword>\b(?:${KEYWORDS.replaceAll(" ", "|")})\b)|(?<number>\b\d[\d.]*\b)|\w+|[^]`,
  "gi",
);
const LONGEST_COLOURED = 100_000;

function coloured(text) {
  if (text.length > LONGEST_COLOURED) return text;
  return [...text.matchAll(TOKENS)].map(({ 0: token, groups }) => {
    const kind = Object.keys(groups).find((name) => groups[name]);
    return kind ? html("span", { class: `sql-${kind}` }, token) : token;
  });
}

export const sqlBlock = (text) => html("pre", { class: "sql" }, coloured(text));

/** Marks what lies between the words that both start with, and those that both end with. */
export function sqlChange(before, after) {
  const [old, now] = [before, after].map((text) => text.match(/\w+|\s+|[^]/gu) ?? []);
  const shared = (a, b) => a.findIndex((word, place) => word !== b[place]);
  const alike = (a, b) => (shared(a, b) < 0 ? a.length : shared(a, b));
  const start = alike(old, now);
  const end = alike(old.slice(start).reverse(), now.slice(start).reverse());
  const line = (words, sign, mark, tone) =>
    words.length > 0 &&
    html(
      "pre",
      { class: tone },
      `${sign} ${words.slice(0, start).join("")}`,
      html(mark, {}, words.slice(start, words.length - end).join("")),
      words.slice(words.length - end).join(""),
    );
  return [line(old, "−", "del", "bad"), line(now, "+", "ins", "good")];
}
