import { useDocumentTitle } from "@mantine/hooks";
import { useEffect } from "react";
import { useService } from "@/api/viewer";

/** Puts the screen's title, and the operator's name and logo, on the browser's tab. */
export function useTitle(title: string) {
  const { name, logoUrl } = useService();
  useDocumentTitle(`${title} · ${name}`);
  useEffect(() => {
    if (logoUrl) document.querySelector("link[rel=icon]")?.setAttribute("href", logoUrl);
  }, [logoUrl]);
}
