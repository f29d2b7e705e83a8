// When two spellings are the same, as in accounts/folding.py.

import { readQuantity } from "./numbers.js";
import { words } from "./text.js";

const ODD = "øłđðħŧıŋɓɗƙƴɛɔςىیکةٱ‘’ʼʻ`′ßæœþ";
const PLAIN = [..."olddhtinbdkyeoσييكها''''''", "ss", "ae", "oe", "th"];
const ANY_ODD = new RegExp(`[${ODD}]`, "g");
const UNSEEN = /\p{Cf}|\u034f|[\u0640\u115f\u1160]|[\u180b-\u180d]|[\ufe00-\ufe0f]|[\u{e0100}-\u{e01ef}]/gu;

/**
 * Whether it has a combining class, as accents and Arabic vowel marks do and most Indic vowel signs do not.
 * JavaScript cannot ask. But normalising sorts such marks by class, and these two have the highest and lowest.
 * @param {string} mark
 */
function combines(mark) {
  const between = `\u0345${mark}\u0334`;
  return between.normalize("NFD") !== between;
}

/** A lone digit of any script is read as a quantity would be. @param {string} text */
export function fold(text) {
  const plain = text
    .replace(/\u00b4/g, "'")
    .normalize("NFKD")
    .replace(UNSEEN, "")
    .replace(/\p{M}/gu, (mark) => (combines(mark) ? "" : mark))
    .replace(/(?!\d)\p{Nd}/gu, (digit) => readQuantity(digit, 0, ".").number ?? digit)
    .toLowerCase()
    .replace(ANY_ODD, (letter) => PLAIN[ODD.indexOf(letter)]);
  return words(plain).join(" ");
}
