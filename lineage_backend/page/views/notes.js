// Acknowledging a root cause, and muting it.

import { mayWrite, save } from "../api.js";
import { html } from "../dom.js";
import { chip, quiet, when } from "../parts.js";

export function noteOn({ id, note }) {
  const text = html("input", { value: note?.note, maxlength: 2000 });
  const until = html("input", { type: "date", value: note?.muted_until?.slice(0, 10) });
  const send = (values, said) => save("alerts/notes", { cause: id, ...values }, form, said);
  function onsubmit(event) {
    event.preventDefault();
    send({ note: text.value || "Acknowledged", muted_until: until.value || null }, "Noted.");
  }
  const takeBack = { type: "button", onclick: () => send({}, "The note is taken back.") };
  const form = html(
    "form",
    { class: "fields", onsubmit },
    html("label", {}, "Note", text),
    html("label", {}, "Mute its alerts until (UTC)", until),
    html("p", {}, html("button", {}, "Save"), " ", note && html("button", takeBack, "Take back")),
  );
  const state = note?.muted_until ? `muted until ${note.muted_until.slice(0, 10)}` : "acknowledged";
  return [
    note &&
      quiet(chip(state, "busy"), note.note, " · ", note.by && `${note.by}, `, when(note.time)),
    mayWrite() &&
      html("details", { class: "quiet" }, html("summary", {}, "Acknowledge or mute"), form),
  ];
}
