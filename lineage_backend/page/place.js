// All that is shown follows from the query string, so each view has a URL.

export const here = () => new URLSearchParams(location.search);

export function query(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) =>
    [value].flat().map((each) => [name, each]),
  );
  return `?${new URLSearchParams(pairs.filter(([, value]) => value || value === 0))}`;
}

const OF_TODAY = [
  "impact",
  "tags",
  "edit",
  "browse",
  "jobs",
  "unused",
  "coverage",
  "corrections",
  "usage",
];

export const isOfToday = (place) =>
  OF_TODAY.includes(place.get("view")) || place.has("job") || place.has("run");

/** Another view, at the date of this one. */
export const to = (values) =>
  query({ as_of: isOfToday(here()) ? null : here().get("as_of"), ...values });

/** This view, with some values changed; null takes one away. */
export function changed(values) {
  const now = here();
  return query({
    ...Object.fromEntries([...now.keys()].map((n) => [n, now.getAll(n)])),
    ...values,
  });
}

export function toggled(name, value) {
  const values = here().getAll(name);
  const next = values.includes(value) ? values.filter((v) => v !== value) : [...values, value];
  return changed({ [name]: next });
}

export function go(url) {
  remember({ scroll: document.querySelector(".sheet")?.scrollTop });
  if (url !== location.search) history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** What Back should find again, such as how a list was sorted. */
export const remember = (values) => history.replaceState({ ...history.state, ...values }, "");
export const remembered = (name) => history.state?.[name];

export const tableKey = ({ key, column }) => (column ? key.slice(0, key.lastIndexOf("/")) : key);
export const lineageOf = (named) => to({ key: tableKey(named), column: named.column });
export const jobOf = ({ namespace, name }) => query({ job: name, namespace });

/** The lit column, for a link to a view of the table `key`. Only the graph can light another's. */
export function litColumn(key, view) {
  const place = here();
  const of = place.get("of") ?? place.get("key");
  if (!place.has("column") || (view && of !== key)) return {};
  return { column: place.get("column"), of: of === key ? null : of };
}
export const reload = () => go(location.search);
