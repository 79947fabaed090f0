import { type CSSVariablesResolver, createTheme } from "@mantine/core";

// A dialog's <header> would otherwise count as a second banner of the page.
const dialogAttributes = { header: { role: "none" } };

export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  primaryColor: "brand",
  primaryShade: 6,
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  black: "#18181b",
  colors: {
    brand: [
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
    "--bar": "#e1e3fc",
    "--chart": "#4f53d4",
    "--mantine-color-placeholder": "#73737c",
  },
  dark: {
    "--canvas": colors.dark[8],
    "--line": colors.dark[5],
    "--hover": colors.dark[6],
    "--good": "#5fd38d",
    "--bar": "#2a2c5c",
    "--chart": "#9ba0f4",
    "--mantine-color-error": colors.red[4],
    "--mantine-color-placeholder": "#8e8e97",
  },
});
