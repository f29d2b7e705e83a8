// The sources that fit what is being typed.

import { showChosen } from "../picking.js";
import { el, say, show } from "./dom.js";
import { suggest } from "./search.js";
import { strip } from "./text.js";

/**
 * @param {Element} place @param {import("./search.js").Source[]} sources
 * @param {string} typed @param {string[]} recent Codes, latest first.
 */
export function showSuggestions(place, sources, typed, recent) {
  const found = suggest(sources, typed, recent);
  if (found.length === 1 && found[0][0] === strip(typed)) return showChosen(found[0][1]);
  const picks = found.map(([code, name, area]) =>
    el(
      "li",
      {},
      el(
        "button",
        { type: "button", "data-code": code },
        el("b", {}, code),
        " ",
        el("span", {}, name),
        " ",
        el("small", {}, area),
      ),
    ),
  );
  show(
    place,
    picks.length ? el("ul", { class: "picks" }, ...picks) : el("p", { class: "hint" }, say("no-match")),
  );
}
