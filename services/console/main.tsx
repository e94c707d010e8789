import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queries } from "./api/client.ts";
import { watchForKeys } from "./api/session.ts";
import { App } from "./shell/app.tsx";

watchForKeys();

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
