// The sources that fit what is being typed.

import { showChosen } from "../picking.js";
import { el, say, show } from "./dom.js";
import { named, SUGGESTIONS, suggest } from "./search.js";

/**
 * @param {Element} place @param {import("./search.js").Source[]} sources
 * @param {string} typed @param {string[]} recent Codes, latest first.
 */
export function showSuggestions(place, sources, typed, recent) {
  const found = suggest(sources, typed, recent, SUGGESTIONS + 1);
  const meant = named(sources, typed);
  if (found.length === 1 && meant) return showChosen(meant[0], meant[1]);
  const picks = found
    .slice(0, SUGGESTIONS)
    .map(([code, name, area]) =>
      el(
        "li",
        {},
        el(
          "button",
          { type: "button", "data-code": code, "data-named": code === meant?.[0] ? typed.trim() : undefined },
          el("b", {}, code),
          " ",
          el("span", { dir: "auto" }, name),
          " ",
          el("small", {}, area),
        ),
      ),
    );
  if (found.length > SUGGESTIONS) picks.push(el("li", { class: "hint" }, say("more-matches")));
  show(
    place,
    picks.length ? el("ul", { class: "picks" }, ...picks) : el("p", { class: "hint" }, say("no-match")),
  );
}
