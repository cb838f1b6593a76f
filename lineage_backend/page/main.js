// Shows the view that the URL names.

import { beginView, forgetKey, hasKey } from "./api.js";
import { DAY_END, dateField, showDate } from "./dates.js";
import { browse } from "./parts.js";
import { changed, go, here, isOfToday, jobOf, lineageOf, query, remembered, to } from "./place.js";
import { datasetOptions, searchBox } from "./search.js";
import { failure } from "./views/failure.js";
import { contentOf } from "./views.js";

const THEME = "lineage-theme";
const [main, progress, now, today, theme, signOut] = [
  "main",
  "#progress",
  "#now",
  "#today",
  "#theme",
  "#forget",
].map((selector) => document.querySelector(selector));
const asOf = dateField("as-of", DAY_END, (time) => changed({ as_of: time }));
let [isFirst, pressing] = [true];

async function render() {
  const [place, signal] = [here(), beginView()];
  showSettings(place);
  progress.hidden = false;
  main.ariaBusy = "true";
  const content = await contentOf(place, signal).catch((error) => [failure(error, signal)]);
  await pressing;
  if (signal.aborted) return;
  const focused = document.activeElement.dataset.focus;
  main.replaceChildren(...content);
  main.querySelector(".canvas")?.dispatchEvent(new Event("shown"));
  main.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  main.querySelector(".sheet")?.scrollTo(0, remembered("scroll") ?? 0);
  document.title = [main.querySelector("h1")?.textContent, "Lineage"].filter(Boolean).join(" · ");
  if (!isFirst && document.activeElement === document.body) {
    const same = focused && main.querySelector(`[data-focus="${CSS.escape(focused)}"]`);
    (same || main).focus({ preventScroll: true });
  }
  isFirst = false;
  main.querySelector("[autofocus]")?.focus();
  progress.hidden = true;
  main.ariaBusy = "false";
}

function showSettings(place) {
  const isPast = place.has("as_of") && !isOfToday(place);
  showDate(asOf, isPast ? place.get("as_of") : null);
  asOf.disabled = isOfToday(place);
  today.hidden = isPast || !place.has("as_of");
  now.hidden = !place.has("as_of");
  signOut.hidden = !hasKey();
  document.body.classList.toggle("past", isPast);
}

function followLink(event) {
  const href = event.target.closest("a")?.getAttribute("href");
  if (href?.startsWith("?") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go(event.target.closest("nav") ? withDates(href) : href);
  }
}

/** The click on a tab may be what has just put a typed date into effect. */
function withDates(href) {
  const [wanted, place] = [Object.fromEntries(new URLSearchParams(href)), here()];
  return query({ ...wanted, as_of: place.get("as_of"), from: wanted.key && place.get("from") });
}

/** A link that is drawn anew while it is pressed would lose its click. */
function holdWhilePressed({ target }) {
  if (!target.closest("a")) return;
  pressing = new Promise((resolve) => {
    addEventListener("mouseup", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, 1000);
  });
}

function switchTheme() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.getItem(THEME) ?? preferred) === "dark" ? "light" : "dark";
  localStorage.setItem(THEME, next);
  document.documentElement.dataset.theme = next;
}

function suggestions({ datasets, dashboards, jobs, owners, tags }) {
  const option = (label, note, url) => ({ label, note, choose: () => go(url) });
  return [
    ...datasetOptions(datasets, (each) => go(lineageOf(each))),
    ...dashboards.slice(0, 4).map(({ key, title }) => option(title, "dashboard", to({ key }))),
    ...jobs.slice(0, 4).map((job) => option(job.name, `job in ${job.namespace}`, jobOf(job))),
    ...owners.slice(0, 2).map((owner) => option(owner, "owner", browse({ owner }))),
    ...tags.slice(0, 2).map((tag) => option(tag, "tag", browse({ tag }))),
  ];
}

const hint = "Search tables, columns, jobs, owners and tags";
const search = searchBox("search", hint, suggestions, (q) => to({ q }));
document.querySelector("#search").replaceWith(search);
document.querySelector("#as-of").append(asOf);
document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
theme.addEventListener("click", switchTheme);
now.addEventListener("click", () => go(changed({ as_of: null })));
signOut.addEventListener("click", () => {
  forgetKey();
  location.reload();
});
addEventListener("click", followLink);
addEventListener("mousedown", holdWhilePressed);
addEventListener("popstate", render);
// A page that Back brings out of the browser's memory may show what a forgotten key allowed.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) {
    main.replaceChildren();
    render();
  }
});
addEventListener("beforeprint", () => {
  for (const rows of main.querySelectorAll(".rows")) rows.dispatchEvent(new Event("whole"));
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select, textarea")) {
    event.preventDefault();
    search.firstChild.focus();
  }
});
render();
