export const notifierSettings = {};
