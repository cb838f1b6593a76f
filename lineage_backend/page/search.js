// A search box with suggestions, worked by arrows, Enter and Escape.

import { request } from "./api.js";
import { html } from "./dom.js";
import { quiet, title } from "./parts.js";
import { go, here, query } from "./place.js";

/**
 * `optionsOf` turns the route's reply into objects with a `label`, a `note` and a function
 * `choose`. Without `urlOfText`, Enter takes the first of those for the text as it then is.
 */
export function searchBox(id, label, optionsOf, urlOfText) {
  const list = html("ul", {
    id: `${id}-found`,
    role: "listbox",
    "aria-label": label,
    hidden: true,
  });
  const field = html("input", {
    type: "search",
    role: "combobox",
    placeholder: label,
    autocomplete: "off",
    spellcheck: "false",
    "aria-label": label,
    "aria-controls": list.id,
    "aria-expanded": "false",
    "data-focus": id,
    oninput: () => {
      clearTimeout(timer);
      found = [];
      mark(-1);
      timer = setTimeout(suggest, 120);
    },
    onblur: close,
    onkeydown,
  });
  let timer;
  let found = [];
  let marked = -1;
  let closings = 0;

  async function suggest() {
    const [q, closingsBefore] = [field.value, closings];
    const asked = { q, limit: 8, include_deleted: here().has("as_of") || here().has("deleted") };
    const options = await request(`graph/search${query(asked)}`).then(optionsOf, (error) => error);
    if (q !== field.value || closings !== closingsBefore) return;
    found = options instanceof Error ? [] : options;
    const none = html("li", { class: "quiet" }, options.message ?? "Nothing matches.");
    list.replaceChildren(...(found.length ? found.map(option) : [none]));
    show(true);
  }

  function option({ label, note, choose }, place) {
    // Choosing on the way down would leave the rest of a tap to what lies beneath.
    const onmousedown = (event) => event.preventDefault();
    const onclick = () => finish(choose);
    const attributes = { id: `${id}-${place}`, role: "option", onmousedown, onclick };
    return html("li", attributes, label, quiet(note));
  }

  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) {
      event.preventDefault();
      mark((Math.max(marked, Math.min(-step, 0)) + step + found.length) % found.length);
    } else if (event.key === "Enter") {
      const url = urlOfText?.(field.value);
      if (marked < 0 && url) return finish(() => go(url));
      if (!found.length) await suggest();
      if (found.length) finish(found[Math.max(marked, 0)].choose);
    } else if (event.key === "Escape") {
      // The browser would clear the field, and that would open the list again.
      event.preventDefault();
      close();
    }
  }

  function mark(place) {
    marked = place;
    [...list.children].forEach((item, each) => item.setAttribute("aria-selected", each === place));
    field.setAttribute("aria-activedescendant", place < 0 ? "" : `${id}-${place}`);
  }

  function show(isOpen) {
    list.hidden = !isOpen;
    field.setAttribute("aria-expanded", isOpen);
    mark(-1);
  }

  function close() {
    closings += 1;
    clearTimeout(timer);
    found = [];
    show(false);
  }

  function finish(choose) {
    field.value = "";
    field.blur();
    choose();
  }

  return html("div", { class: "search" }, field, list);
}

export const datasetOptions = (datasets, choose) =>
  datasets.map((each) => ({
    label: title(each),
    note: each.namespace,
    choose: () => choose(each),
  }));
