import { fileURLToPath } from "node:url";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const api = process.env.WAYPOST_API_URL ?? "http://localhost:8080";

export default defineConfig({
  plugins: [react()],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  // embed.go replaces it in each reply.
  html: { cspNonce: "__CSP_NONCE__" },
  build: {
    outDir: "dist/app",
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: ["index.html", "graphiql.html"],
      // React's directives, such as "use client", mean nothing to a browser bundle.
      checks: { moduleLevelDirective: false },
    },
  },
  server: {
    fs: { allow: [".", "../docs"] },
    proxy: {
      "/graphql": { target: api },
      "/auth/": { target: api },
      "/exports/": { target: api },
      "/v1/": { target: api },
      "/oauth/": { target: api },
    },
  },
});
