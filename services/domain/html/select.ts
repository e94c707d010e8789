import { compile, type Options } from "css-select";
import { PAGE_LIMITS, PageError } from "./limits.ts";
import { Element, type Node } from "./nodes.ts";
import type { Page } from "./page.ts";
import { textOf } from "./text.ts";

type Adapter = NonNullable<Options<Node, Element>["adapter"]>;

const STEPS_BETWEEN_CLOCKS = 256;

/** The elements inside `scope` that match a CSS selector, in document order, as `querySelectorAll` finds them. */
export function select(page: Page, selector: string, scope = page.root): Element[] {
  return page.descendants(scope).filter(matcher(selector, scope.parent ? scope : undefined));
}

/** Why a selector cannot be used, or null if it can. */
export function selectorFault(selector: string): string | null {
  try {
    matcher(selector);
    return null;
  } catch (error) {
    return (error as PageError).message;
  }
}

/** A test of whether an element matches. It throws `too_slow` once it is older than the limit, so make one for each page. */
export function matcher(selector: string, scope?: Element): (element: Element) => boolean {
  try {
    if (selector.trim() === "") throw new Error("it is empty");
    if (selector.length > PAGE_LIMITS.selectorLength) {
      throw new Error(`it is longer than ${PAGE_LIMITS.selectorLength} characters`);
    }
    const matches = compile<Node, Element>(selector, { adapter: timedAdapter(), relativeSelector: false }, scope);
    return (element) => matches(element);
  } catch (error) {
    throw new PageError("bad_selector", `This is not a CSS selector: ${(error as Error).message.trim()}.`);
  }
}

/** Selectors such as `:has(*) ~ *` take more than linear time, and every step that they take comes through here. */
function timedAdapter(): Adapter {
  const deadline = performance.now() + PAGE_LIMITS.selectorMilliseconds;
  let steps = 0;
  const step = <T>(result: T, cost = 1): T => {
    steps += cost;
    if (steps < STEPS_BETWEEN_CLOCKS) return result;
    steps = 0;
    if (performance.now() < deadline) return result;
    throw new PageError("too_slow", `The selector took more than ${PAGE_LIMITS.selectorMilliseconds} ms on this page.`);
  };
  return {
    isTag: (node): node is Element => step(node instanceof Element && node.parent !== null),
    getName: (element) => step(element.name),
    getAttributeValue: (element, name) => step(element.attribute(name)),
    hasAttrib: (element, name) => step(element.has(name)),
    getChildren: (node) => step(node instanceof Element ? node.children : []),
    getParent: (element) => step(element.parent),
    getSiblings: (node) => step(node.parent?.children ?? [node]),
    getText: (node) => step(node instanceof Element ? textOf(node) : node.text, STEPS_BETWEEN_CLOCKS),
    removeSubsets: (nodes) => nodes,
  };
}
