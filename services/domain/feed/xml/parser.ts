import { createRequire } from "node:module";
import type { X2jOptions, XMLParser } from "fast-xml-parser";

// The package's CommonJS build is one file, and loads in a tenth of the time that its ES modules take.
const library = (): typeof import("fast-xml-parser") => createRequire(import.meta.url)("fast-xml-parser");

/** Parses XML whose text is still bytes, and decodes nothing. The library is loaded at the first call. */
export function rawParser(options: X2jOptions): (xml: string) => ReturnType<XMLParser["parse"]> {
  let parser: XMLParser | undefined;
  return (xml) => {
    // Trimming would take the byte 0xA0 for a space.
    const raw = { parseTagValue: false, processEntities: false, trimValues: false, jPath: false };
    parser ??= new (library().XMLParser)({ ...raw, ...options });
    return parser.parse(xml);
  };
}
