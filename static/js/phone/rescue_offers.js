// A rescue file for someone who cannot sign in. A restore may have lost their account, and their entries with it.

import { el, say } from "./dom.js";
import { rescueButton } from "./rescue.js";
import * as store from "./store.js";
import { current, formerName } from "./who.js";

/** @typedef {import("./who.js").User} User */

/** Nothing, if they have no entries here. @param {User} user @param {string} [advice] */
async function offer(user, advice) {
  const { length: count } = await store.latest(user.id, Infinity);
  if (!count) return;
  return el(
    "div",
    { class: "banner info", "data-rescue": "" },
    el("p", {}, say("kept-here", { name: user.name || "?", count })),
    advice && el("p", {}, advice),
    el("p", {}, rescueButton(user, true)),
  );
}

/** To whoever has the phone and has not signed out. @param {User} user */
export const toOwner = (user) => offer(user, say("rescue-first"));

/**
 * To an operator, who may see everyone's entries: those of each person who had the phone before.
 * @param {Element} place
 */
export async function toOperator(place) {
  for (const id of await store.otherOwners(current()))
    place.append((await offer({ id, name: await store.fact(formerName(id)) })) ?? "");
}
