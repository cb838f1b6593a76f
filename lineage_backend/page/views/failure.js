import { hasKey, useKey } from "../api.js";
import { html } from "../dom.js";
import { notice, sheet } from "../parts.js";
import { here, to } from "../place.js";

export function failure(error, retry) {
  if (error.status === 401) return sheet(keyForm(retry));
  if (!error.status) console.error(error);
  const urlOf = (name) => to(here().has("tag") ? { view: "tags", tag: name } : { key: name });
  const near = (error.nearMatches ?? []).map((n) =>
    html("li", {}, html("a", { href: urlOf(n) }, n)),
  );
  return sheet(
    notice(
      error.status === 404 ? "Not found" : "That did not work",
      html("p", { role: "alert" }, error.message.split(" Near matches: ")[0]),
      near.length > 0 && html("p", {}, "Did you mean one of these?"),
      html("ul", {}, near),
      error.status !== 404 && html("button", { onclick: retry }, "Try again"),
    ),
  );
}

function keyForm(retry) {
  const field = html("input", {
    type: "password",
    required: true,
    autofocus: true,
    pattern: "[ -~]+",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    useKey(field.value.trim());
    retry();
  };
  const hint = hasKey()
    ? "The server does not know that key."
    : "It is kept until this tab closes.";
  return notice(
    "This server needs an API key",
    html("p", { role: "alert" }, hint),
    html("form", { onsubmit }, html("label", {}, "API key", field), html("button", {}, "Use key")),
  );
}
