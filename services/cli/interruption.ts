/** Aborts at the first SIGINT, SIGTERM or SIGHUP. Later ones are ignored, since npm passes on what the terminal sent too. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => controller.abort());
  return controller.signal;
}
