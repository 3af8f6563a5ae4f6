import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  build: {
    // The content security policy allows no data: addresses.
    assetsInlineLimit: 0,
    // Screens that load on demand share their styles.
    cssCodeSplit: false,
    target: ["safari16", "chrome111"],
    // The bundle is read from the program itself, never from a network.
    chunkSizeWarningLimit: 1000,
  },
  test: { environment: "jsdom", testTimeout: 30_000, css: { include: [/\.css\?raw/] } },
});
