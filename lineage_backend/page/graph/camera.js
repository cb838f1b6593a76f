// Pans and zooms. It outlives each drawing, so that the table last touched stays where it was.

import { html, svg } from "../dom.js";
import { minimap } from "./minimap.js";

// A picture that fits only below LEGIBLE is shown in part, at READABLE.
const [LEAST, LEGIBLE, READABLE, MOST] = [0.02, 0.7, 0.85, 2.5];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [DRAG_STARTS_AT, PAN_STEP, EDGE] = [4, 80, 24];

export class Camera {
  #x = 0;
  #y = 0;
  #scale = 1;
  #frame;
  #picture;
  #layout;
  #framing;
  #touched;
  #asked = {};
  #map;
  #pointers = new Map();

  /** The canvas waits for the event `shown`. A new `framing` fits the picture anew.
   * `asked` has the selected table and the lit column, and a change of either is moved to. */
  canvas(picture, layout, framing, root, asked) {
    const frame = html(
      "div",
      { class: "canvas", tabindex: 0, role: "group" },
      svg("svg", {}, picture),
    );
    frame.ariaLabel =
      "Lineage graph. Arrows move, plus and minus zoom, Escape goes to the details.";
    const listeners = {
      shown: () => {
        const earlier = framing === this.#framing ? this.#layout : null;
        this.#map = minimap(layout, ({ x, y }) => this.#centre(x, y));
        frame.after(html("div", { class: "corner" }, this.#map.element));
        this.#show(frame, picture, layout, framing, root);
        this.#moveToWhatIsNew(earlier, asked);
      },
      pointerdown: (event) => event.button === 0 && this.#pointers.set(event.pointerId, event),
      pointermove: (event) => this.#drag(event),
      pointerup: (event) => this.#pointers.delete(event.pointerId),
      pointercancel: (event) => this.#pointers.delete(event.pointerId),
      pointerleave: (event) => this.#pointers.delete(event.pointerId),
      wheel: (event) => this.#wheel(event),
      keydown: (event) => this.#key(event),
      focusin: (event) => this.#follow(event.target),
    };
    for (const [name, listener] of Object.entries(listeners))
      frame.addEventListener(name, listener);
    return frame;
  }

  fit() {
    const { width, height } = this.#layout;
    this.#scale = Math.min(1, this.#frame.clientWidth / width, this.#frame.clientHeight / height);
    this.#centre(width / 2, height / 2);
  }

  zoom(factor, x = this.#frame.clientWidth / 2, y = this.#frame.clientHeight / 2) {
    const step = Math.min(Math.max(this.#scale * factor, LEAST), MOST) / this.#scale;
    this.#scale *= step;
    this.#pan((this.#x - x) * (step - 1), (this.#y - y) * (step - 1));
  }

  #show(frame, picture, layout, framing, root) {
    const anchor = [this.#touched, root].find(
      (k) => layout.spots.has(k) && this.#layout?.spots.has(k),
    );
    const [before, after] = [this.#layout, layout].map((each) => each?.spots.get(anchor));
    this.#pointers.clear();
    const isSame = framing === this.#framing && before;
    [this.#frame, this.#picture, this.#layout, this.#framing] = [frame, picture, layout, framing];
    if (isSame) {
      this.#pan((before.x - after.x) * this.#scale, (before.y - after.y) * this.#scale);
      return;
    }
    this.fit();
    if (this.#scale < LEGIBLE) {
      const { x, y, width } = layout.spots.get(root);
      this.#scale = READABLE;
      const within = (at, size, room) =>
        size < room ? size / 2 : Math.min(Math.max(at, room / 2), size - room / 2);
      this.#centre(
        within(x + width / 2, layout.width, frame.clientWidth / READABLE),
        within(y, layout.height, frame.clientHeight / READABLE),
      );
    }
  }

  #moveToWhatIsNew(earlier, asked) {
    const all = (selector) => [...this.#picture.querySelectorAll(selector)];
    const isNew = (name) => asked[name] && (!earlier || asked[name] !== this.#asked[name]);
    const opened = earlier
      ? all(".box").filter(({ dataset }) => !earlier.spots.has(dataset.key))
      : [];
    if (isNew("column")) this.#reveal(all(".column.lit"), all(".column.chosen"));
    else if (opened.length) this.#reveal(opened, opened.slice(-1));
    if (isNew("at")) this.#reveal([], all(".selected .head"));
    this.#asked = asked;
  }

  /** Shows as many of `wanted` as stay legible, and all that is `needed`. */
  #reveal(wanted, needed) {
    if (wanted.length) {
      const [{ width, height }, frame] = [around(wanted), this.#frame];
      const fits = Math.min(
        (frame.clientWidth - 2 * EDGE) / width,
        (frame.clientHeight - 2 * EDGE) / height,
      );
      this.zoom(Math.min(1, Math.max(fits, LEGIBLE / this.#scale)));
      this.#bringIn(around(wanted));
    }
    if (needed.length) this.#bringIn(around(needed));
  }

  #bringIn(inner) {
    const outer = this.#frame.getBoundingClientRect();
    const shift = (low, high) =>
      inner[low] >= outer[low] && inner[high] <= outer[high]
        ? 0
        : Math.max(outer[low] + EDGE - inner[low], 0) +
          Math.min(outer[high] - EDGE - inner[high], 0);
    this.#pan(shift("left", "right"), shift("top", "bottom"));
  }

  #centre(x, y) {
    this.#x = this.#frame.clientWidth / 2;
    this.#y = this.#frame.clientHeight / 2;
    this.#pan(-x * this.#scale, -y * this.#scale);
  }

  #pan(x, y) {
    this.#x += x;
    this.#y += y;
    this.#picture.setAttribute(
      "transform",
      `translate(${this.#x} ${this.#y}) scale(${this.#scale})`,
    );
    const [left, top, width, height] = [
      -this.#x,
      -this.#y,
      this.#frame.clientWidth,
      this.#frame.clientHeight,
    ].map((each) => each / this.#scale);
    this.#map.show({ x: left, y: top, width, height });
  }

  /** One pointer pans. Of two, each moves the picture half its way, and their distance zooms. */
  #drag(event) {
    const id = event.pointerId;
    const last = this.#pointers.get(id);
    if (!last) return;
    const [other] = [...this.#pointers.values()].filter(({ pointerId }) => pointerId !== id);
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (last.type === "pointerdown" && apart(event, last) < DRAG_STARTS_AT) return;
    // Capturing also keeps a drag that began on a table from clicking it.
    this.#frame.setPointerCapture(id);
    this.#pointers.set(id, event);
    const share = other ? 0.5 : 1;
    this.#pan((event.clientX - last.clientX) * share, (event.clientY - last.clientY) * share);
    if (!other) return;
    const { left, top } = this.#frame.getBoundingClientRect();
    const [x, y] = [(event.clientX + other.clientX) / 2, (event.clientY + other.clientY) / 2];
    this.zoom((apart(event, other) || 1) / (apart(last, other) || 1), x - left, y - top);
  }

  #wheel(event) {
    event.preventDefault();
    const { left, top } = this.#frame.getBoundingClientRect();
    const factor = Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.0015));
    this.zoom(factor, event.clientX - left, event.clientY - top);
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [arrow, box] = [ARROWS[event.key], event.target.closest(".box")];
    const factor = { "+": 1.3, "=": 1.3, "-": 1 / 1.3 }[event.key];
    if (arrow && box)
      this.#nextTo(box, ...arrow)
        ?.querySelector(".head")
        .focus();
    else if (arrow) this.#pan(-arrow[0] * PAN_STEP, -arrow[1] * PAN_STEP);
    else if (factor) this.zoom(factor);
    else if (event.key === "Escape") document.querySelector("aside")?.focus();
    else return;
    event.preventDefault();
  }

  #nextTo(box, across, down) {
    const spotOf = (each) => this.#layout.spots.get(each.dataset.key);
    const from = spotOf(box);
    const offsets = [...this.#picture.querySelectorAll(".box")]
      .map((each) => ({ each, x: spotOf(each).x - from.x, y: spotOf(each).y - from.y }))
      .filter(({ x, y }) => (across ? x * across > 0 : x === 0 && y * down > 0));
    return offsets.sort((a, b) => Math.abs(a.x) - Math.abs(b.x) || Math.abs(a.y) - Math.abs(b.y))[0]
      ?.each;
  }

  #follow(target) {
    this.#touched = target.closest(".box")?.dataset.key ?? this.#touched;
    if (target === this.#frame || !target.matches(":focus-visible")) return;
    this.#bringIn(target.getBoundingClientRect());
  }
}

function around(elements) {
  const boxes = elements.map((each) => each.getBoundingClientRect());
  const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
  const [right, bottom] = ["right", "bottom"].map((side) =>
    Math.max(...boxes.map((box) => box[side])),
  );
  return new DOMRect(left, top, right - left, bottom - top);
}
