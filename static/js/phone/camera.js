// The form's photo control. A photo belongs to one person's draft, and what is stored for that is what Save takes.

import { addStyles, ask, button, el, say, show, write } from "./dom.js";
import * as pictures from "./pictures.js";
import { Slot } from "./slot.js";

/** @typedef {import("./photo.js").Draft} Draft */

const OPEN_FOR = "camera open for"; // The key of the draft, while the camera is in front of the page.

export class Camera {
  slot = new Slot({ owner: "", key: "" });
  asked = "";

  /** @param {import("./photo.js").Form} form */
  constructor(form) {
    this.form = form;
    this.optional = el("small", {});
    const label = el("legend", {}, say("photo"), " ", this.optional);
    this.error = el("p", { class: "error", id: "photo-error", role: "alert" });
    this.view = el("div", { class: "view", role: "status" });
    const [camera, files] = [this.picker("environment"), this.picker()];
    this.takeButton = button("", "quiet take", () => this.open(camera));
    this.takeButton.id = "photo";
    this.takeButton.setAttribute("aria-describedby", this.error.id);
    this.removeButton = button(say("photo-remove"), "link", () => {
      this.change((slot) => slot.remove());
      this.takeButton.focus();
    });
    this.waiveButton = button(say("photo-cannot"), "link", () => this.waive());
    const choose = button(say("photo-choose"), "link", () => this.open(files));
    const links = el("p", { class: "links" }, choose, this.removeButton, this.waiveButton);
    const parts = [label, this.error, this.view, this.takeButton, links, camera, files];
    this.element = el("fieldset", { class: "control camera", hidden: "" }, ...parts);
    document.querySelector("#record details.more")?.before(this.element);
    addStyles("camera.css");
    for (const name of ["focus", "pageshow"]) addEventListener(name, () => this.returned());
    pictures.trim().catch(() => {});
  }

  /** @param {string} [capture] */
  picker(capture) {
    const attributes = { type: "file", accept: "image/*", capture, hidden: "" };
    const input = /** @type {HTMLInputElement} */ (el("input", attributes));
    input.addEventListener("cancel", () => {
      this.returned();
      this.form.onChange();
    });
    input.addEventListener("change", () => {
      const file = input.files?.[0];
      input.value = ""; // Or the same file could not be chosen again.
      noteOpen();
      if (file) this.take(file);
    });
    return input;
  }

  /** @param {Draft} draft */
  follow(draft) {
    this.asked = draft.asked ?? "";
    if (draft.key !== this.slot.key || draft.owner !== this.slot.owner) {
      this.slot = new Slot(draft);
      if (wasOpenFor(draft.key)) this.slot.problem = "photo-interrupted";
      this.queue((slot) => slot.reload());
    }
    this.draw();
  }

  get begun() {
    const { picture, shrinking, opened } = this.slot;
    return Boolean(this.asked && (picture || shrinking || opened));
  }

  /** The draft is kept first: a phone that is short of memory ends the page while the camera is open.
   * @param {HTMLInputElement} input */
  open(input) {
    this.slot.opened = true;
    noteOpen(this.slot.key);
    this.form.onChange();
    input.click();
  }

  returned() {
    const { slot } = this;
    if (slot.opened) noteOpen();
    slot.opened = false;
    this.queue(() => slot.reload());
  }

  /** @param {File} file */
  take(file) {
    this.slot.shrinking += 1;
    this.change((slot) =>
      slot.take(file).finally(() => {
        slot.shrinking -= 1;
      }),
    );
  }

  /** @param {(slot: Slot) => Promise<void>} step */
  async change(step) {
    const { slot } = this;
    slot.problem = "";
    slot.opened = false;
    this.draw();
    await this.queue(step);
    if (slot === this.slot) this.form.onChange();
  }

  /** @param {(slot: Slot) => Promise<void>} step */
  queue(step) {
    const { slot } = this;
    slot.work = slot.work
      .then(() => step(slot))
      .catch(() => {}) // Save will say if storage is failing.
      .then(() => this.draw());
    return slot.work;
  }

  /** If the draft was saved, its entry has the photo by now, and this finds none. */
  discard() {
    this.slot.closed = true;
    this.queue((slot) => slot.remove());
    this.slot = new Slot({ owner: "", key: "" });
  }

  settled() {
    return this.queue((slot) => slot.reload());
  }

  /** @returns {import("./photo.js").Reading} */
  read() {
    const { slot } = this;
    // One that the phone had no room for was still taken. The entry will say that it was not kept.
    if (slot.picture || slot.shrinking || slot.problem === "photo-full")
      return { saved: { photoOf: slot.key } };
    if (this.asked !== "required" || slot.waived) return {};
    slot.problem = "photo-required";
    this.draw();
    return { problems: { photo: ["photo-required"] } };
  }

  async waive() {
    const { slot } = this;
    if ((await ask(say("photo-without"), "cancel", "yes")) !== "yes") return;
    slot.waived = true;
    this.form.save();
  }

  draw() {
    const { picture, preview, shrinking } = this.slot;
    const required = this.asked === "required";
    const problem = this.slot.problem === "photo-required" && !required ? "" : this.slot.problem;
    this.element.hidden = !this.asked;
    this.element.classList.toggle("wrong", Boolean(problem));
    write(this.optional, required ? "" : say("optional"));
    write(this.error, problem && say(problem));
    const image = preview ? el("img", { src: preview, alt: say("photo-preview") }) : undefined;
    show(this.view, shrinking ? el("p", { class: "empty" }, say("photo-shrinking")) : image);
    write(this.takeButton, say(picture ? "photo-retake" : "photo-take"));
    this.removeButton.hidden = !picture;
    this.waiveButton.hidden = !required || !problem || Boolean(picture) || problem === "photo-full";
  }
}

/** @param {string} [key] None once the camera has closed. */
function noteOpen(key) {
  try {
    if (key) localStorage.setItem(OPEN_FOR, key);
    else localStorage.removeItem(OPEN_FOR);
  } catch {}
}

/** @param {string} key */
function wasOpenFor(key) {
  try {
    return localStorage.getItem(OPEN_FOR) === key;
  } catch {
    return false;
  }
}
