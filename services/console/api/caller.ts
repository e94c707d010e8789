import { createContext, use } from "react";
import type { Me } from "./types.ts";

export const ROLE_NAMES = { read: "Read-only", write: "Read and write", operator: "Operator" };

export const Caller = createContext<Me>({ tenant: "", role: "read" });

export function useCaller() {
  const me = use(Caller);
  return { ...me, mayWrite: me.role !== "read", isOperator: me.role === "operator" };
}
