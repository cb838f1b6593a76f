// A search box with suggestions, worked by arrows, Enter and Escape.

import { ask } from "./api.js";
import { html } from "./dom.js";
import { quiet, title } from "./parts.js";
import { go, here } from "./place.js";

/** Without `urlOfText`, Enter takes the first suggestion. */
export function searchBox(id, label, urlOf, urlOfText) {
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
      mark(-1);
      timer = setTimeout(suggest, 120);
    },
    onblur: close,
    onkeydown,
  });
  let timer;
  let found = [];
  let marked = -1;

  async function suggest() {
    const q = field.value;
    const asked = { q, limit: 8, include_deleted: here().has("as_of") || here().has("deleted") };
    const reply = await ask("search", asked).catch((error) => ({ datasets: [], error }));
    if (q !== field.value || document.activeElement !== field) return;
    found = reply.datasets;
    const none = html("li", { class: "quiet" }, reply.error?.message ?? "Nothing matches.");
    list.replaceChildren(...(found.length ? found.map(option) : [none]));
    show(true);
  }

  function option(dataset, place) {
    const onpointerdown = (event) => {
      event.preventDefault();
      choose(urlOf(dataset));
    };
    const attributes = { id: `${id}-${place}`, role: "option", onpointerdown };
    return html("li", attributes, title(dataset), quiet(dataset.namespace));
  }

  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) {
      event.preventDefault();
      mark((Math.max(marked, Math.min(-step, 0)) + step + found.length) % found.length);
    } else if (event.key === "Enter") {
      const dataset = found[urlOfText ? marked : Math.max(marked, 0)];
      if (dataset || urlOfText) choose(dataset ? urlOf(dataset) : urlOfText(field.value));
    } else if (event.key === "Escape") close();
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
    clearTimeout(timer);
    found = [];
    show(false);
  }

  function choose(url) {
    field.value = "";
    field.blur();
    go(url);
  }

  return html("div", { class: "search" }, field, list);
}
