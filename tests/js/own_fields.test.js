// The phone's side of tests/cases/own_fields.json.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { check } from "../../static/js/phone/kinds.js";

const { fields, cases } = JSON.parse(readFileSync(new URL("../cases/own_fields.json", import.meta.url)));

for (const [name, typed, expected] of cases) {
  test(`a type's own field (${name}) reads ${JSON.stringify(typed)} as the server does`, () => {
    const { values, problems } = check([fields[name][1]], { x_a: typed }, { mark: ".", zone: "UTC" });
    assert.deepEqual(problems.x_a ?? values.x_a ?? "", expected);
  });
}
