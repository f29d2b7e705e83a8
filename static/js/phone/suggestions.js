// The sources that fit what is being typed.

import { showChosen } from "../picking.js";
import { el, say, show } from "./dom.js";
import { named, SUGGESTIONS, suggest } from "./search.js";
import { HOUR } from "./times.js";

const JUST_DONE = 4 * HOUR; // As in records/web/sources.py.

/**
 * @param {Element} place @param {import("./search.js").Source[]} sources
 * @param {string} typed @param {import("./store.js").Entry[]} latest Newest first.
 */
export function showSuggestions(place, sources, typed, latest) {
  const recent = latest.map(({ content }) => content.source);
  const meant = named(sources, typed);
  const done = new Set(recent.filter((_, n) => latest[n].saved_at > Date.now() - JUST_DONE));
  done.delete(meant?.[0] ?? "");
  const fitting = suggest(sources, typed, recent, SUGGESTIONS + 1 + done.size);
  const found = [
    ...fitting.filter(([code]) => !done.has(code)),
    ...fitting.filter(([code]) => done.has(code)),
  ];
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
