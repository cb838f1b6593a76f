import { hasKey, useKey } from "../api.js";
import { html } from "../dom.js";
import { notice, sheet } from "../parts.js";
import { changed, here, reload } from "../place.js";

// Each of these may hold the name that the server does not know.
const NAMING = ["to_column", "column", "tag", "to", "of", "at", "key"];

export function failure(error, signal) {
  if (error.status === 401) return sheet(keyForm());
  if (!error.status && !signal.aborted) console.error(error);
  const [message] = error.message.split(" Near matches: ");
  const wrong = NAMING.find(
    (name) => here().has(name) && message.includes(`'${here().get(name)}'`),
  );
  const near = (error.matches ?? []).map((match, place) => {
    const href = changed({ [wrong ?? "key"]: match });
    return html("li", {}, html("a", { href }, error.names[place]));
  });
  return sheet(
    notice(
      error.status === 404 ? "Not found" : "That did not work",
      html("p", { role: "alert" }, message),
      near.length > 0 && html("p", {}, "Did you mean one of these?"),
      html("ul", {}, near),
      error.status !== 404 && html("button", { onclick: reload }, "Try again"),
    ),
  );
}

function keyForm() {
  const field = html("input", {
    type: "password",
    required: true,
    autofocus: true,
    pattern: "[ -~]+",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    useKey(field.value.trim());
    reload();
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
