import "@fontsource-variable/inter/wght.css";
import "./styles/index.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { pageOf } from "./fleet/useClusterPages";
import { ALL_CLUSTERS, queryClient, replyOptions } from "./ipc";

// The web view's own menu (Back, Reload) is of use only on text.
document.addEventListener("contextmenu", (event) => {
  const onText = event.target instanceof Element && event.target.matches("input, textarea");
  if (!onText && !getSelection()?.toString()) event.preventDefault();
});

// Asked for before anything is drawn, as the fleet is the first screen.
queryClient.prefetchQuery(replyOptions("cluster_list", pageOf(ALL_CLUSTERS, 0)));

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>,
  );
}
