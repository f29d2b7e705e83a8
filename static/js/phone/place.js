// Where the phone is, for a type that asks. Only such a type loads this, and Save never waits for it.

import { el, say, site } from "./dom.js";
import { writeNumber } from "./formats.js";

const FRESH = 120000;
const REFUSED = 1;

const line = el("p", { id: "place" });
let wanted = false;
/** @type {{at: number, location: {latitude: number, longitude: number, accuracy: number}} | undefined} */
let fix;
/** Why there is none, by the name of its sentence. */
let lacking = "seeking";
/** @type {number | undefined} */
let watch;
let timer = 0;

/** The latest fix, if it is fresh. */
export const location = () => (fix && Math.abs(Date.now() - fix.at) < FRESH ? fix.location : undefined);

function tell() {
  const found = location();
  const metres = writeNumber(Math.ceil(found?.accuracy ?? 0), site.formats);
  line.dataset.place = found ? "found" : lacking;
  line.textContent = say(`place-${line.dataset.place}`, { metres });
}

/** @param {GeolocationPosition} position */
function found({ coords: { latitude, longitude, accuracy } }) {
  // Not the fix's own time, which may be a satellite's while the phone's clock is wrong.
  fix = { at: Date.now(), location: { latitude, longitude, accuracy } };
  lacking = "seeking";
  tell();
}

/** @param {GeolocationPositionError} error */
function failed({ code }) {
  lacking = code === REFUSED ? "refused" : "none";
  if (code === REFUSED) fix = undefined;
  tell();
}

/** @param {boolean} [afresh] */
function look(afresh = true) {
  clearTimeout(timer);
  if (!location()) fix = undefined;
  tell();
  if (afresh && watch !== undefined) navigator.geolocation.clearWatch(watch);
  if (afresh) watch = undefined;
  if (!wanted || document.hidden) return;
  if (!isSecureContext || !navigator.geolocation) {
    lacking = "none";
    return tell();
  }
  watch ??= navigator.geolocation.watchPosition(found, failed, { enableHighAccuracy: true });
  // A phone that stands still may report nothing new until it is asked again. A refusal is not asked about twice.
  timer = setTimeout(
    () => look(lacking !== "refused" && !!fix && Date.now() - fix.at > FRESH / 2),
    FRESH / 8,
  );
}

/** @param {boolean} asked Whether the chosen type asks for a place. */
export function follow(asked) {
  if (asked === wanted) return;
  wanted = asked;
  if (wanted) document.getElementById("record")?.lastElementChild?.before(line);
  else line.remove();
  look();
}

document.addEventListener("visibilitychange", () => look());
