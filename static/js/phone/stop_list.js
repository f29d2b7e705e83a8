// A round's name and progress above the record form, and its stops under it.

import { amount } from "./display.js";
import { el, say, show } from "./dom.js";

/**
 * @typedef {import("./itinerary.js").Day} Day
 * @typedef {import("./round.js").Visit} Visit
 * @typedef {{code: string, name: string, why?: string | false, quantity: number, unit: string, shown: string,
 *   words: string, open: boolean}} Row All that one shows.
 */

export class StopList {
  head = el("div", { id: "round", hidden: "" });
  days = el("div", { class: "round-days" });
  stops = el("ol", { class: "stops" });
  section = el("section", { id: "stops", "aria-label": say("stops"), hidden: "" }, this.days, this.stops);
  /** What each row was drawn from. @type {string[]} */
  drawn = [];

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
    const over = heardAt >= day.until;
    this.drawRows(
      visits.map(({ code, name, state, quantity, note, unsent }) => {
        const shown = state === "due" && over ? "missed" : state;
        const words = unsent?.state ?? `stop-${shown}`;
        const nothing = state === "nothing" || (unsent && !quantity);
        const why = nothing && (note || say("stop-nothing"));
        return { code, name, why, quantity, unit, shown, words, open: code === open };
      }),
    );
  }

  /** Only those that changed: it is quicker, and takes no other from under a thumb. @param {Row[]} rows */
  drawRows(rows) {
    const { stops, drawn } = this;
    this.drawn = rows.map((each) => JSON.stringify(each));
    while (stops.children.length > rows.length) stops.lastChild?.remove();
    rows.forEach((each, n) => {
      if (n >= drawn.length) stops.append(row(each));
      else if (drawn[n] !== this.drawn[n]) stops.children[n].replaceWith(row(each));
    });
  }
}

/** @param {Day} day */
const title = ({ name, hours }) => el("span", {}, el("bdi", {}, name), " ", el("small", {}, hours));

/** @param {Row} row */
function row({ code, name, why, quantity, unit, shown, words, open }) {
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
        why && el("small", {}, why),
      ),
      quantity > 0 && el("strong", {}, amount(quantity / 1000, unit)),
      el("span", { class: "state", "data-stop": shown }, say(words)),
    ),
  );
}
