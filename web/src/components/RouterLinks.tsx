import { Anchor, type AnchorProps, Button, type ButtonProps } from "@mantine/core";
import { createLink } from "@tanstack/react-router";

/** The router's typed links, in the library's looks. */
export const TextLink = createLink((props: AnchorProps & { children?: React.ReactNode }) => <Anchor {...props} />);
export const ButtonLink = createLink((props: ButtonProps) => <Button component="a" {...props} />);
