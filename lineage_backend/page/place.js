// All that is shown follows from the query string, so each view has a URL.

export const here = () => new URLSearchParams(location.search);

export function query(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) =>
    [value].flat().map((each) => [name, each]),
  );
  return `?${new URLSearchParams(pairs.filter(([, value]) => value || value === 0))}`;
}

/** Another view, at the same date. */
export const to = (values) => query({ ...values, as_of: here().get("as_of") });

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
  if (url !== location.search) history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const tableKey = ({ key, column }) => (column ? key.slice(0, key.lastIndexOf("/")) : key);
export const lineageOf = (named) => to({ key: tableKey(named), column: named.column });
