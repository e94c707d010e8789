import type { ReactNode } from "react";
import { Link } from "wouter";
import { Named } from "./table.tsx";

interface Props {
  href: string;
  name: string;
  note: string | null;
  /** At the far end, such as a time. */
  aside: ReactNode;
}

/** An entry of a short list. */
export function Line({ href, name, note, aside }: Props) {
  return (
    <li>
      <div className="grow">
        <Named note={note}>
          <Link href={href} dir="auto">
            {name}
          </Link>
        </Named>
      </div>
      <small>{aside}</small>
    </li>
  );
}
