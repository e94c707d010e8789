export const matcherSettings = {};
