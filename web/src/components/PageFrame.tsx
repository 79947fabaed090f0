import { styleNonce } from "@/mount";
import classes from "./blocks.module.css";

/**
 * Shows a visitor's page. The frame inherits the app's content security policy, so the page's stylesheet needs our
 * nonce. Its links are aimed at a new window, which the sandbox refuses, so that they cannot replace the preview.
 */
export function PageFrame({ html }: { html: string }) {
  const page = html.replace("<style>", `<base target="_blank"><style nonce="${styleNonce}">`);
  // The key makes a new frame each time: loading into the old one would add to the browser's history.
  return <iframe key={page} title="Preview" sandbox="" srcDoc={page} className={classes.pageFrame} />;
}
