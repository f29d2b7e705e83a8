// A round's name and progress above the record form, and its stops under it.

import { amount } from "./display.js";
import { el, say, show } from "./dom.js";

/** @typedef {import("./itinerary.js").Day} Day @typedef {import("./round.js").Visit} Visit */

export class StopList {
  head = el("div", { id: "round", hidden: "" });
  days = el("div", { class: "round-days" });
  stops = el("ol", { class: "stops" });
  section = el("section", { id: "stops", "aria-label": say("stops"), hidden: "" }, this.days, this.stops);

  /** @param {Element} form @param {{onStop: (code: string) => void, onDay: (id: string) => void}} actions */
  constructor(form, { onStop, onDay }) {
    document.getElementById("outcome")?.before(this.head);
    form.after(this.section);
    this.section.addEventListener("click", ({ target }) => {
      const { source, day } = /** @type {Element} */ (target).closest("button")?.dataset ?? {};
      if (source) onStop(source);
      if (day) onDay(day);
    });
  }

  /** @param {{day?: Day, days: Day[], visits: Visit[], open?: string, heardAt: number}} now */
  draw({ day, days, visits, open, heardAt }) {
    document.body.classList.toggle("on-round", Boolean(day));
    this.head.hidden = this.section.hidden = !day;
    if (!day) return;
    const [done, all] = [visits.filter(({ state }) => state !== "due").length, visits.length];
    const progress = say("progress", { done, all });
    show(
      this.head,
      el("h1", { class: "round-head" }, title(day), el("span", { id: "progress" }, progress)),
      el("progress", { value: String(done), max: String(all), "aria-label": progress }),
      done === all && el("p", { class: "banner good" }, say("all-stops-done")),
    );
    const switches = days.map((each) =>
      el(
        "button",
        { type: "button", class: "quiet", "data-day": each.id, "aria-pressed": String(each.id === day.id) },
        title(each),
      ),
    );
    show(this.days, ...(days.length > 1 ? switches : []));
    const option = [...document.querySelectorAll("#type option")].find(
      (each) => each.getAttribute("value") === day.type,
    );
    const unit = option?.getAttribute("data-unit") ?? "";
    // Someone else may have been there, so only a word from after the closing says that it was missed.
    const rows = visits.map((visit) => row(visit, unit, visit.code === open, heardAt >= day.until));
    // Row by row, so that a change in one does not take another from under a thumb.
    while (this.stops.children.length > rows.length) this.stops.lastChild?.remove();
    rows.forEach((each, n) => {
      const shown = this.stops.children[n];
      if (!shown) this.stops.append(each);
      else if (!shown.isEqualNode(each)) shown.replaceWith(each);
    });
  }
}

/** @param {Day} day */
const title = ({ name, hours }) => el("span", {}, el("bdi", {}, name), " ", el("small", {}, hours));

/** @param {Visit} visit @param {string} unit @param {boolean} open @param {boolean} over */
function row({ code, name, state, quantity, note, unsent }, unit, open, over) {
  const shown = state === "due" && over ? "missed" : state;
  const nothing = state === "nothing" || (unsent && !quantity);
  return el(
    "li",
    {},
    el(
      "button",
      { type: "button", "data-source": code, "aria-current": open ? "step" : undefined },
      el(
        "span",
        { class: "what" },
        el("bdi", {}, name),
        " ",
        el("small", {}, code),
        nothing && el("small", { class: "why" }, note || say("stop-nothing")),
      ),
      quantity > 0 && el("strong", {}, amount(quantity / 1000, unit)),
      el("span", { class: "state", "data-stop": shown }, say(unsent?.state ?? `stop-${shown}`)),
    ),
  );
}
