import { expect, it } from "vitest";
import { CHANNEL_TYPES, driverFor } from "../../../../services/domain/channels/channel.ts";
import { isRequired, kindOf } from "../../../../services/domain/channels/fields.ts";
import { DISTINCT_FIELDS, EVERY_FIELD } from "../../../../services/domain/channels/setup.ts";

it.each(EVERY_FIELD)("$type's $name agrees with every other field of that name", (field) => {
  const shared = (one) => [one.option, kindOf(one), one.keepsDestination, one.whenRemoved];
  expect(shared(field)).toEqual(shared(DISTINCT_FIELDS.find(({ name }) => name === field.name)));
});

it.each(CHANNEL_TYPES)("a %s channel needs its main field alone, whose option has its name", (type) => {
  const { fields, mainField } = driverFor(type);
  expect(Object.keys(fields).filter((name) => isRequired(fields[name]))).toEqual([mainField]);
  expect(fields[mainField].option).toMatch(`--${mainField} `);
});
