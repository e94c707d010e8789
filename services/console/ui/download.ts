/** Files need the key, which a plain link cannot send. */
export function saveFile(content: Blob, name: string): void {
  // The bytes may be a stranger's page, which must never open on this origin.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
