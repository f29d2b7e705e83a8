// The open stop on the record form: its name, its usual amount, and "Nothing today".

import * as controls from "./controls.js";
import { amount } from "./display.js";
import { button, el, say, show, site, write } from "./dom.js";

const { byId } = controls;
const REASONS = ["away", "none", "refused", "road"];
/** Taps closer together than this belong to the stop that was just saved. */
const PAUSE = 1200;

/** As it would be typed. With a fourth decimal, it cannot be read as thousands. @param {string} quantity */
const typeable = (quantity) => quantity.replace(/\.\d{3}$/, "$&0").replace(".", site.mark);

export class StopCard {
  /** What Save takes if no quantity is typed. Never an amount that is measured. */
  fee = "";
  usual = "";
  /** The quantity, if a button filled it in. */
  filled = "";
  /** @type {string | undefined} The open stop's. */
  code;
  /** Runs from a save until the taps have stopped. */
  settling = 0;

  /** @param {import("./form.js").RecordForm} form @param {() => void} leave For a source off the round. */
  constructor(form, leave) {
    this.form = form;
    this.save = /** @type {HTMLElement} */ (form.element.lastElementChild);
    this.name = el("div", { class: "stop-name", id: "stop", role: "status" });
    this.outside = el("p", { class: "banner warn", id: "outside", role: "status", hidden: "" });
    this.usualButton = button("", "quiet", () => this.fill(this.usual));
    this.nothingButton = button(say("stop-nothing"), "quiet", () => this.offerReasons(this.reasons.hidden));
    this.reasons = el(
      "div",
      { class: "reasons" },
      ...REASONS.map((name) =>
        button(say(`reason-${name}`), "quiet", () => this.nothing(say(`reason-${name}`))),
      ),
      button(say("reason-other"), "quiet", () => this.nothing()),
    );
    this.offerReasons(false);
    this.actions = el(
      "div",
      { class: "stop-actions", hidden: "" },
      el("div", {}, this.usualButton, this.nothingButton),
      this.reasons,
    );
    this.head = el(
      "div",
      { class: "stop-head", hidden: "" },
      this.name,
      button(say("off-round"), "link", leave),
    );
    form.element.prepend(this.head);
    form.already.line.before(this.outside);
    byId("quantity").closest(".control")?.append(this.actions);

    // The keyboard stays up from one stop to the next.
    for (const each of [this.save, this.usualButton])
      each.addEventListener("mousedown", (event) => this.head.hidden || event.preventDefault());
    document.addEventListener("click", (event) => this.swallow(event), true);
    form.element.addEventListener("input", ({ isTrusted }) => isTrusted && this.settle(0));
    byId("quantity").addEventListener("input", () => {
      this.filled = "";
    });
  }

  /** Another stop has come under the thumb. No button acts on it until there has been a pause, which 0 ends. */
  settle(pause = PAUSE) {
    clearTimeout(this.settling);
    this.settling = pause && setTimeout(() => this.settle(0), pause);
    const buttons = ":scope > button, .stop-actions button, .stop-head button";
    for (const each of this.form.element.querySelectorAll(buttons))
      each.setAttribute("aria-disabled", String(pause > 0));
  }

  /** Enter clicks Save too, so a key that is held down ends here as well. @param {Event} event */
  swallow(event) {
    if (!this.settling) return;
    this.settle();
    // The ticket may have moved Save, so a late tap can land on any of these.
    const target = /** @type {Element} */ (event.target);
    if (!target.closest("#record button, #record summary, #record label, #stops")) return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {{stop?: import("./itinerary.js").Stop, fee: boolean, due: boolean, outside?: string | false}} now */
  draw({ stop, fee, due, outside }) {
    const type = controls.chosenType();
    const usual = stop?.usual ? amount(stop.usual, type?.unit ?? "") : "";
    if (stop?.code !== this.code) this.offerReasons(false);
    this.code = stop?.code;
    this.usual = stop?.usual ?? "";
    this.fee = fee && due ? this.usual : "";
    this.form.element.classList.toggle("at-stop", Boolean(stop));
    this.head.hidden = this.actions.hidden = !stop;
    const about = `${stop?.code} · ${type?.name} (${type?.unit})`;
    show(this.name, stop && el("bdi", {}, stop.name), stop && el("small", {}, about));
    this.outside.hidden = !outside;
    write(this.outside, outside || "");
    this.usualButton.hidden = !usual || Boolean(this.fee);
    write(this.usualButton, say("usual", { amount: usual }));
    if (this.fee) controls.hintQuantity(usual);
    const takesFee = this.fee && !controls.read().quantity;
    write(this.save, takesFee ? say("save-amount", { amount: usual }) : say("save"));
  }

  /** A fee needs no keyboard. */
  focus() {
    if (this.fee) byId("quantity").blur();
    else byId("quantity").focus({ preventScroll: true });
    scrollTo(0, 0);
    // On a short screen, the stop's name and its quantity matter more than what is above them.
    const covered =
      byId("quantity").getBoundingClientRect().bottom + 8 - this.save.getBoundingClientRect().top;
    if (covered > 0) this.head.scrollIntoView();
  }

  fillFee() {
    if (this.fee && !this.settling && !controls.read().quantity) this.fill(this.fee);
  }

  /** @param {string} quantity With a dot. */
  fill(quantity) {
    byId("quantity").value = this.filled = typeable(quantity);
    this.form.typed();
  }

  /** What was typed goes along to another stop, but one stop's usual amount is not another's. */
  takeBackUsual() {
    if (byId("quantity").value === this.filled) byId("quantity").value = "";
    this.filled = "";
  }

  /** They open under the button, so that a second tap on it picks none. @param {boolean | string} open */
  offerReasons(open) {
    this.reasons.hidden = !open;
    this.nothingButton.setAttribute("aria-expanded", String(Boolean(open)));
    if (open) this.reasons.scrollIntoView({ block: "nearest" });
  }

  /** A record of 0 whose note is its reason. @param {string} [reason] With none, it is still to be typed. */
  nothing(reason) {
    if (this.form.busy) return;
    const { type, source, reference, collected_at, note } = controls.read();
    const notes = [reason, note !== reason && note].filter(Boolean).join("\n");
    controls.fill({ type, source, reference, collected_at, quantity: "0", note: notes });
    this.form.typed();
    const more = byId("note").closest("details");
    more?.toggleAttribute("open", !reason);
    if (reason) return this.form.submit();
    this.offerReasons(false);
    byId("note").focus();
    byId("note").scrollIntoView({ block: "center" }); // Focus alone may leave it behind Save.
  }
}
