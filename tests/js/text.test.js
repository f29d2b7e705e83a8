import assert from "node:assert/strict";
import { test } from "node:test";
import { sameContent } from "../../static/js/phone/text.js";

test("content is the same whatever the order of its fields, and whichever blank ones it has", () => {
  const stored = { quantity: "1", collected_at: "", reference: "7", note: "a\r\nb" };
  assert.ok(sameContent(stored, { note: "a\nb", reference: "7", quantity: "1", added_later: "" }));
  assert.ok(!sameContent(stored, { ...stored, reference: "8" }));
  assert.ok(!sameContent(stored, { ...stored, added_later: "x" }));
  assert.ok(!sameContent({ ...stored, removed_later: "x" }, stored));
});
