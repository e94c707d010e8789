import { allOf } from "../../infra/runtime/service.ts";
import type { StartService } from "../context.ts";

export const startFetcher: StartService = () => allOf();
