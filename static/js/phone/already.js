// Says so when the chosen source is done already.

import { byId } from "./controls.js";
import { amount } from "./display.js";
import { el, say, site, write } from "./dom.js";
import { call } from "./exchange.js";
import { standings } from "./standing.js";
import { DAY, HOUR, readTime, wallClock } from "./times.js";

/** @typedef {import("./standing.js").Standing} Standing */

const TYPING = 250; // A code may be the start of a longer one.

/** @param {Standing} standing @param {string} unit */
function sentence({ state, quantity }, unit) {
  if (state === "due") return "";
  const name = quantity || state === "held" ? state : "nothing";
  return say(`already-${name}`, { amount: amount(quantity / 1000, unit) });
}

/** @param {number} time */
const midnightBefore = (time) => Number(readTime(wallClock(time, site.zone).slice(0, 10), site.zone));

export class Already {
  line = el("p", { id: "already", class: "banner warn", role: "status", hidden: "" });
  /** The query that the server was last asked, and its answer. */
  asked = "";
  /** @type {import("./standing.js").Fact[] | undefined} */
  known;
  timer = 0;
  /** Today, kept because a cheap phone is slow to work it out. */
  day = { from: 0, until: 0 };

  /** @param {string} owner @param {() => void} onAnswer */
  constructor(owner, onAnswer) {
    this.owner = owner;
    this.onAnswer = onAnswer;
    byId("quantity").closest(".control")?.before(this.line);
  }

  /** @param {Standing} [standing] @param {string} [unit] */
  show(standing, unit = "") {
    const text = standing ? sentence(standing, unit) : "";
    write(this.line, text);
    this.line.hidden = !text;
  }

  /**
   * By the phone's entries at once, and by the server's word when that comes.
   * @param {import("./store.js").Entry[]} entries @param {string} type @param {string[]} codes
   * @param {import("./standing.js").Fact[]} [heard] What a round last said of it.
   */
  today(entries, type, codes, heard) {
    const now = Date.now();
    if (now < this.day.from || now >= this.day.until) {
      const from = midnightBefore(now);
      this.day = { from, until: midnightBefore(from + DAY + 2 * HOUR) }; // A day may have 25 hours.
    }
    return standings(entries, { type, ...this.day }, site.zone)(codes, this.known ?? heard);
  }

  /** With no source, forget the last answer. @param {string} [type] @param {string} [source] */
  ask(type = "", source = "") {
    const query = type && source && String(new URLSearchParams({ type, source }));
    if (query === this.asked) return;
    this.asked = query;
    this.known = undefined;
    clearTimeout(this.timer);
    if (query) this.timer = setTimeout(() => this.fetch(query).catch(() => {}), TYPING); // There may be no signal.
  }

  /** @param {string} query */
  async fetch(query) {
    const { known } = await call(`/phone/done?${query}`, {}, ({ owner }) => owner === this.owner);
    if (query !== this.asked) return;
    this.known = known;
    this.onAnswer();
  }
}
