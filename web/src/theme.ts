import {
  type CSSVariablesResolver,
  createTheme,
  darken,
  lighten,
  luminance,
  type MantineColorsTuple,
} from "@mantine/core";

// A dialog's <header> would otherwise count as a second banner of the page.
const dialogAttributes = { header: { role: "none" } };

/** The operator's colour, which the server writes into the page. It is darkened until it can be read on white. */
function accentShades() {
  let accent = document.querySelector<HTMLMetaElement>("meta[name=accent-colour]")?.content ?? "";
  if (!accent.startsWith("#")) return undefined;
  while (luminance(accent) > 0.15) accent = darken(accent, 0.05);
  const lighter = [0.93, 0.85, 0.72, 0.62, 0.52, 0.25].map((by) => lighten(accent, by));
  return [...lighter, accent, ...[0.15, 0.3, 0.45].map((by) => darken(accent, by))] as unknown as MantineColorsTuple;
}

export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  primaryColor: "brand",
  primaryShade: 6,
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  black: "#18181b",
  colors: {
    brand: accentShades() ?? [
      "#f0f1fe",
      "#e1e3fc",
      "#c6c9f8",
      "#b0b4f7",
      "#9ba0f4",
      "#7277e6",
      "#4f53d4",
      "#4245b8",
      "#373a96",
      "#2d2f73",
    ],
    gray: [
      "#f7f7f8",
      "#f1f1f3",
      "#e9e9ec",
      "#e4e4e7",
      "#d4d4d8",
      "#a1a1aa",
      "#64646d",
      "#52525b",
      "#3f3f46",
      "#27272a",
    ],
    dark: [
      "#ececef",
      "#c9c9cf",
      "#a1a1aa",
      "#71717a",
      "#35353b",
      "#29292e",
      "#1e1e22",
      "#161619",
      "#0e0e10",
      "#09090b",
    ],
    red: ["#fef2f2", "#fee2e2", "#fecaca", "#fca5a5", "#f87171", "#ef4444", "#c92a2a", "#b01e1e", "#991b1b", "#7f1d1d"],
  },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.375rem", lineHeight: "1.3" }, h2: { fontSize: "0.9375rem", lineHeight: "1.4" } },
  },
  components: {
    Text: { defaultProps: { size: "sm" } },
    Anchor: { defaultProps: { size: "sm" } },
    Button: { styles: { root: { fontWeight: 500 } } },
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Paper: { defaultProps: { radius: 12 } },
    InputWrapper: { defaultProps: { inputWrapperOrder: ["label", "input", "description", "error"] } },
    // Escape closes its picker, and must not close the dialog around it too.
    ColorInput: { defaultProps: { "data-mantine-stop-propagation": true } },
    Divider: { defaultProps: { color: "var(--line)" } },
    Menu: { defaultProps: { shadow: "md", withInitialFocusPlaceholder: false } },
    Modal: {
      defaultProps: {
        padding: "lg",
        attributes: dialogAttributes,
        closeButtonProps: { "aria-label": "Close" },
        overlayProps: { backgroundOpacity: 0.45 },
      },
      styles: { title: { fontWeight: 600, overflowWrap: "anywhere" } },
    },
    Drawer: { defaultProps: { attributes: dialogAttributes } },
    Notification: { defaultProps: { withBorder: true, closeButtonProps: { "aria-label": "Dismiss" } } },
  },
});

/** Text colours here keep a contrast of 4.5 on both the canvas and a card. */
export const cssVariables: CSSVariablesResolver = ({ colors }) => ({
  variables: {},
  light: {
    "--canvas": colors.gray[0],
    "--line": colors.gray[3],
    "--hover": colors.gray[2],
    "--good": "#15703a",
    "--bar": "var(--mantine-color-brand-1)",
    "--chart": "var(--mantine-color-brand-6)",
    "--mantine-color-placeholder": "#73737c",
  },
  dark: {
    "--canvas": colors.dark[8],
    "--line": colors.dark[5],
    "--hover": colors.dark[6],
    "--good": "#5fd38d",
    "--bar": "color-mix(in srgb, var(--mantine-color-brand-9) 75%, #1c1c1f)",
    "--chart": "var(--mantine-color-brand-4)",
    "--mantine-color-error": colors.red[4],
    "--mantine-color-placeholder": "#8e8e97",
  },
});
