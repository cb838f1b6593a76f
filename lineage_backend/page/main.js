// Shows the view that the URL names.

import { ask, forgetReplies } from "./api.js";
import { html } from "./dom.js";
import { inUtc, onDate, quiet } from "./parts.js";
import { changed, go, here, lineageOf, to } from "./place.js";
import { searchBox } from "./search.js";
import { changes } from "./views/changes.js";
import { failure } from "./views/failure.js";
import { home } from "./views/home.js";
import { impact } from "./views/impact.js";
import { lineage } from "./views/lineage.js";
import { path } from "./views/path.js";
import { tags } from "./views/tags.js";
import { why } from "./views/why.js";

const TABS = new Map([
  [null, ["Lineage", lineage]],
  ["impact", ["Impact", impact]],
  ["why", ["Why", why]],
  ["changes", ["Changes", changes]],
  ["path", ["Path", path]],
]);
const THEME = "lineage-theme";
const [main, progress, asOf, now, theme] = ["main", "#progress", "#as-of", "#now", "#theme"].map(
  (selector) => document.querySelector(selector),
);
let latest = 0;
let subject;

async function render() {
  const place = here();
  const turn = ++latest;
  const earlier = subject;
  subject = ["key", "view", "tag", "q"].map((name) => place.get(name)).join("\n");
  if (subject !== earlier) forgetReplies();
  showDate(place);
  progress.hidden = false;
  main.ariaBusy = "true";
  const content = await contentOf(place).catch((error) => [failure(error, render)]);
  if (turn !== latest) return;
  const focused = document.activeElement.dataset.focus;
  main.replaceChildren(...content);
  main.querySelector(".canvas")?.dispatchEvent(new Event("shown"));
  document.title = [main.querySelector("h1")?.textContent, "Lineage"].filter(Boolean).join(" · ");
  if (earlier !== undefined && document.activeElement === document.body) {
    const same = focused && main.querySelector(`[data-focus="${CSS.escape(focused)}"]`);
    (same || main).focus({ preventScroll: true });
  }
  main.querySelector("[autofocus]")?.focus();
  progress.hidden = true;
  main.ariaBusy = "false";
}

async function contentOf(place) {
  if (place.get("view") === "tags") return [await tags(place)];
  if (!place.has("key")) return [await home(place)];
  const view = TABS.has(place.get("view")) ? place.get("view") : null;
  const overview = await ask("overview", { key: place.get("key"), as_of: place.get("as_of") });
  const body = await TABS.get(view)[1](place, overview).catch((error) => failure(error, render));
  return [heading(overview.dataset, view), body];
}

function heading({ key, name, namespace }, current) {
  const tabs = [...TABS].map(([view, [label]]) => {
    const marks = { "aria-current": view === current && "page", "data-focus": label };
    return html("a", { href: to({ key, view }), ...marks }, label);
  });
  const names = html("div", {}, html("h1", {}, name), quiet(namespace));
  return html("div", { class: "subject" }, names, html("nav", { "aria-label": "Views" }, tabs));
}

function showDate(place) {
  if (document.activeElement !== asOf) asOf.value = inUtc(place.get("as_of"));
  asOf.disabled = ["impact", "tags"].includes(place.get("view"));
  asOf.title = asOf.disabled ? "This view is always of the present." : "";
  asOf.classList.toggle("unset", !place.has("as_of"));
  now.hidden = !place.has("as_of");
  document.body.classList.toggle("past", place.has("as_of") && !asOf.disabled);
}

function followLink(event) {
  const href = event.target.closest("a")?.getAttribute("href");
  if (href?.startsWith("?") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go(href);
  }
}

function switchTheme() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.getItem(THEME) ?? preferred) === "dark" ? "light" : "dark";
  localStorage.setItem(THEME, next);
  document.documentElement.dataset.theme = next;
}

const search = searchBox("search", "Search tables and columns", lineageOf, (q) => to({ q }));
document.querySelector("#search").replaceWith(search);
document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
theme.addEventListener("click", switchTheme);
now.addEventListener("click", () => go(changed({ as_of: null })));
onDate(asOf, (time) => changed({ as_of: time }));
addEventListener("click", followLink);
addEventListener("popstate", render);
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    search.firstChild.focus();
  }
});
render();
