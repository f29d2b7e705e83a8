// The form's hold on its photo. The control itself is fetched only once a type asks for one.

const PATIENCE = { loading: 2000, shrinking: 15_000 };

/** @param {Promise<void> | undefined} work @param {number} patience */
const atMost = (work, patience) =>
  Promise.race([work, new Promise((resolve) => setTimeout(resolve, patience))]);

/**
 * @typedef {{onChange: () => void, save: () => void}} Form
 * @typedef {{owner: string, key: string, asked?: string}} Draft `asked` is "optional" or "required".
 * @typedef {{problems?: {photo: import("./kinds.js").Problem}, saved?: {photoOf: string}}} Reading
 */

export class Photo {
  /** @type {import("./camera.js").Camera | undefined} */
  camera;
  /** @type {Promise<void> | undefined} */
  loading;
  /** @type {Draft} */
  draft = { owner: "", key: "" };

  /** @param {Form} form */
  constructor(form) {
    this.form = form;
  }

  /** @param {string} owner @param {string} key @param {string} [asked] */
  follow(owner, key, asked) {
    this.draft = { owner, key, asked };
    this.camera?.follow(this.draft);
    if (!asked) return;
    this.loading ??= import("./camera.js").then(
      ({ Camera }) => {
        this.camera = new Camera(this.form);
        this.camera.follow(this.draft);
      },
      () => {}, // The collection is saved without.
    );
  }

  /** There is one, or one is being taken. */
  get begun() {
    return Boolean(this.camera?.begun);
  }

  discard() {
    this.camera?.discard();
  }

  /** What to save with the entry, or why not yet. @returns {Promise<Reading>} */
  async read() {
    if (!this.draft.asked) return {};
    await atMost(this.loading, PATIENCE.loading);
    await atMost(this.camera?.settled(), PATIENCE.shrinking);
    return this.camera?.read() ?? {};
  }
}
