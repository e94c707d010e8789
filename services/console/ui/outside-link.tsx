import type { ReactNode } from "react";
import { webAddress, withoutScheme } from "../format/text.ts";

interface Props {
  href: string;
  className?: string;
  children?: ReactNode;
}

export function OutsideLink({ href, className, children = withoutScheme(href) }: Props) {
  const address = webAddress(href);
  if (!address) return <span>{children}</span>;
  return (
    <a className={className} href={address} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
