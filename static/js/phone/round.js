// Working a round on the record form: which round, and which stop. Only someone who has one loads this.

import * as controls from "./controls.js";
import { addStyles, ask, say, site } from "./dom.js";
import { standings } from "./standing.js";
import { StopCard } from "./stop_card.js";
import { StopList } from "./stop_list.js";
import { readTime, wallClock } from "./times.js";

/**
 * @typedef {import("./itinerary.js").Day} Day
 * @typedef {import("./itinerary.js").Stop} Stop
 * @typedef {import("./standing.js").Standing} Standing
 * @typedef {Stop & Standing} Visit
 */

const { byId } = controls;
const TICK = 30_000; // Hours open and close while the page stays open.

/** @param {Day} day */
const covers = ({ from, until }, time = Date.now()) => from <= time && time < until;

export class Round {
  /** @type {Day | undefined} */
  day;
  /** @type {Stop | undefined} The one whose source is in the form. */
  stop;
  /** The person chose the stop, or to leave the round. Nothing moves them on until they save. */
  chosen = false;
  /** The id of the round that they chose. */
  chosenDay = "";
  followedAt = Date.now();

  /** @param {import("./form.js").RecordForm} form @param {import("./itinerary.js").Itinerary} itinerary */
  constructor(form, itinerary) {
    this.form = form;
    this.itinerary = itinerary;
    addStyles("round.css");
    this.card = new StopCard(form, () => this.choose());
    this.list = new StopList(form.element, {
      onStop: (code) => this.choose(this.stopOf(code)),
      onDay: (id) => this.chooseDay(id),
    });
    // They show at a stop if one is wrong, or in an older browser. To change one is to leave the stop.
    for (const name of ["source", "type"])
      byId(name).addEventListener("input", ({ isTrusted }) => {
        if (!isTrusted) return;
        this.stop = undefined;
        this.chosen = true;
      });
    setInterval(() => this.follow(), TICK);
    document.addEventListener("visibilitychange", () => this.follow());
  }

  /** Today's, and last night's while it is open. */
  get days() {
    const today = wallClock(Date.now(), site.zone).slice(0, 10);
    return this.itinerary.days.filter((day) => day.day === today || covers(day));
  }

  /** How many stops today has. */
  get size() {
    return this.days.reduce((sum, { edition }) => sum + this.itinerary.stops[edition].length, 0);
  }

  /** @param {string} [code] */
  stopOf(code, day = this.day) {
    return day && this.itinerary.stops[day.edition]?.find((stop) => stop.code === code);
  }

  /** @returns {Visit[]} */
  visits(day = this.day) {
    if (!day) return [];
    const of = standings(this.form.entries, day, site.zone);
    return this.itinerary.stops[day.edition].map((stop) => ({
      ...stop,
      ...of(this.form.codesOf(stop.code), day.known[stop.code]),
    }));
  }

  hasMore(day = this.day) {
    return this.visits(day).some(({ state }) => state === "due");
  }

  /** One that is open and unfinished, or else open, or else the next, or else the last. Someone who is
   * running late stays on the one that has closed, while that is nearer than the next. @param {Day[]} days */
  likeliest(days) {
    const open = days.filter((day) => covers(day));
    const unfinished = open.filter((day) => this.hasMore(day));
    const same = unfinished.find(({ id }) => id === this.day?.id);
    const now = Date.now();
    const next = days.find(({ from }) => from > now);
    const late =
      next && days.find((day) => day.until <= now && now - day.until < next.from - now && this.hasMore(day));
    return same ?? unfinished[0] ?? open[0] ?? late ?? next ?? days[days.length - 1];
  }

  /** Call it when the rounds, the entries or the time may have changed. It never alters what was typed. */
  follow() {
    const { days, day: before, form } = this;
    // A choice made in the morning must not keep the evening's round from opening.
    if (before && this.followedAt < before.until && before.until <= Date.now()) {
      this.chosen = false;
      this.chosenDay = "";
    }
    this.followedAt = Date.now();
    const untouched = form.isBlank() && !form.photo.begun && !form.busy;
    const mayMove = untouched && !this.chosen && document.activeElement !== byId("source");
    const staysOn = mayMove ? this.chosenDay : before?.id;
    this.day = days.find(({ id }) => id === staysOn) ?? this.likeliest(days);
    const moved = this.day?.id !== before?.id;
    const visit = this.visits().find(({ code }) => code === this.stop?.code);
    // A stop that someone else did stays open, so that the collector reads of it.
    const settled = this.stop ? visit?.entry : this.day;
    if (mayMove && (moved || settled)) this.openNext();
    else if (moved || this.stop) this.adopt();
    this.drawList();
    form.draw();
  }

  /** The form was filled some other way, or its stop may have left the round. */
  adopt() {
    const { type, source, unlisted } = controls.read();
    const fits = (/** @type {Day | undefined} */ day) => day?.type === type && this.stopOf(source, day);
    if (!fits(this.day)) this.day = this.days.find((day) => covers(day) && fits(day)) ?? this.day;
    const typing = document.activeElement === byId("source");
    this.stop = (!unlisted && !typing && fits(this.day)) || undefined;
    this.form.draw();
  }

  /** The first that is left after this source, or after the last that was saved. @param {string} [saved] */
  openNext(saved) {
    this.chosen = false;
    const { days } = this;
    if (saved && !this.hasMore()) this.chosenDay = "";
    this.day = days.find(({ id }) => id === this.chosenDay) ?? this.likeliest(days);
    const visits = this.visits();
    const latest = Math.max(...visits.map(({ entry }) => entry?.number ?? 0));
    let place = visits.findIndex(({ code }) => code === saved);
    if (place < 0) place = visits.findIndex(({ entry }) => entry?.number === latest);
    // Those that were passed over come last.
    const next = [...visits.slice(place + 1), ...visits].find(({ state }) => state === "due");
    if (next || this.stop) this.open(next);
    this.drawList();
    if (saved) this.card.settle();
  }

  /** With no stop, any source can be typed. What else is typed stays. @param {Stop} [stop] */
  open(stop) {
    const replaces = Boolean(this.stop);
    if (stop?.code !== this.stop?.code) {
      this.card.takeBackUsual();
      this.form.outcome.dropProblems();
    }
    byId("source").value = stop?.code ?? "";
    byId("unlisted").checked = false;
    this.stop = stop;
    this.form.nameSource();
    if (stop && this.day && byId("type").value !== this.day.type) {
      byId("type").value = this.day.type;
      byId("type").dispatchEvent(new Event("input", { bubbles: true }));
    }
    this.adopt();
    if (replaces && !this.chosen) this.card.settle();
    if (this.stop) this.card.focus();
  }

  /** @param {Stop} [stop] */
  choose(stop) {
    this.chosen = true;
    this.chosenDay = this.day?.id ?? "";
    byId("source").blur();
    this.open(stop);
    this.form.typed();
    this.drawList();
    if (!stop) byId("source").focus();
  }

  /** @param {string} id */
  chooseDay(id) {
    this.chosenDay = id;
    this.openNext();
    this.form.typed();
  }

  /** Whether a record saved now would fall in the round's hours. */
  inHours() {
    return this.day && covers(this.day, readTime(byId("collected_at").value, site.zone));
  }

  /** The open stop's, in this round. @returns {Standing | undefined} */
  standingNow() {
    const { day, stop, form } = this;
    if (!day || !stop || !this.inHours()) return;
    return standings(form.entries, day, site.zone)(form.codesOf(stop.code), day.known[stop.code]);
  }

  /** What today's rounds know of a source. @param {string} type @param {string} code */
  heardOf(type, code) {
    // The latest alone, since two rounds' hours may hold the same record.
    return this.days.filter((day) => day.type === type && day.known[code]).pop()?.known[code];
  }

  drawList() {
    const { day } = this;
    const visits = this.visits();
    this.list.draw({ day, days: this.days, visits, open: this.stop?.code, heardAt: this.itinerary.at });
  }

  /** @param {Standing} [standing] Of the source in the form. */
  drawStop(standing) {
    const { day, stop } = this;
    const { type, source } = controls.read();
    const onRound = day?.type === type && this.stopOf(source);
    const outside = day && onRound && !this.inHours() && say("outside-hours", { hours: day.hours });
    this.card.draw({ stop, fee: Boolean(day?.fee), due: standing?.state === "due", outside });
  }

  /** @param {string} quantity */
  isUsual(quantity) {
    return Boolean(this.day?.fee) && this.stop?.usual === quantity;
  }

  fillFee() {
    this.card.fillFee();
  }

  /** A second collection at a stop is rare, and more often a slip of the thumb. */
  async maySave() {
    this.form.draw();
    if (!this.stop || !this.standingNow()?.quantity) return true;
    return (await ask(this.form.already.line.textContent, "cancel", "save-another")) === "save-another";
  }
}
