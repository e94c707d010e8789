export const fetcherSettings = {};
