const verbatim = { autoCapitalize: "none", autoComplete: "off", spellCheck: false } as const;

/** Props of a text input that takes a destination. */
export const urlField = { ...verbatim, inputMode: "url" } as const;

/** Props of a text area that takes a file's content. */
export const codeField = {
  ...verbatim,
  rows: 5,
  resize: "vertical",
  styles: { input: { fontFamily: "var(--mantine-font-family-monospace)" } },
} as const;
