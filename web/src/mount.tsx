import { setNonce } from "get-nonce";
import { type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";

/** The content security policy allows only style elements that carry this. */
export const styleNonce = document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";

export function mount(app: ReactNode) {
  const root = document.getElementById("root");
  if (!root) throw new Error("The page has no #root element.");
  // Dialogs lock scrolling with a style element of their own.
  setNonce(styleNonce);
  createRoot(root).render(<StrictMode>{app}</StrictMode>);
}
