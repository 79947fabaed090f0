import { Group, Stack, Text, Typography } from "@mantine/core";
import { useSuspenseQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { type ComponentProps, useEffect } from "react";
import Markdown from "react-markdown";
import rehypeSlug from "rehype-slug";
import remarkGfm from "remark-gfm";
import { useService } from "@/api/viewer";
import { ButtonLink, TextLink } from "@/components/RouterLinks";
import { useTitle } from "@/components/useTitle";
import { Logo } from "@/shell/Brand";
import { NotFound } from "@/shell/Fallbacks";
import classes from "./manual.module.css";

const folder = "../../../../docs/";
const pages = import.meta.glob<string>("../../../../docs/*.md", { query: "?raw", import: "default" });
const pictures = import.meta.glob<string>("../../../../docs/images/*", {
  query: "?url",
  import: "default",
  eager: true,
});

/** The name as a word, and not as part of a header or a variable. */
const productName = /\bWaypost\b(?![-/])/g;

/** The project's docs, as they were when this release was built. */
export default function ManualPage() {
  const { name } = useService();
  const { page = "README" } = useParams({ strict: false });
  const { data: text } = useSuspenseQuery({
    queryKey: ["manual", page],
    queryFn: async () => (await pages[`${folder}${page}.md`]?.()) ?? null,
    staleTime: "static",
  });
  return text === null ? (
    <NotFound />
  ) : (
    <Article key={page} text={text.replace(productName, () => name.replace(/[\\`*_[\]<>|~]/g, "\\$&"))} />
  );
}

function Article({ text }: { text: string }) {
  useTitle(/^# (.*)/.exec(text)?.[1] ?? "Manual");
  // The heading does not exist yet when the browser looks for it.
  useEffect(() => document.getElementById(location.hash.slice(1))?.scrollIntoView(), []);
  return (
    <Stack component="main" maw={800} mx="auto" px="md" py="xl" gap="lg">
      <Group gap="xs">
        <Logo size={24} />
        <Text fw={600}>{useService().name}</Text>
        <TextLink to="/manual/{-$page}" params={{ page: undefined }} activeOptions={{ exact: true }} mr="auto">
          Contents
        </TextLink>
        <ButtonLink to="/" variant="default" size="xs">
          Open the app
        </ButtonLink>
      </Group>
      <Typography className={classes.manual}>
        <Markdown remarkPlugins={[remarkGfm]} rehypePlugins={[rehypeSlug]} components={components}>
          {text}
        </Markdown>
      </Typography>
    </Stack>
  );
}

const components = {
  a({ href = "", children }: ComponentProps<"a">) {
    const [, page, hash] = /^([\w-]+)\.md(?:#(.*))?$/.exec(href) ?? [];
    if (page) {
      return (
        <Link to="/manual/{-$page}" params={{ page }} hash={hash}>
          {children}
        </Link>
      );
    }
    // Any other relative address is of a file in the source.
    return /^(https?:|#)/.test(href) ? <a href={href}>{children}</a> : children;
  },
  img: ({ src, alt }: ComponentProps<"img">) => <img src={pictures[folder + src]} alt={alt} />,
  // These two scroll sideways on a phone, so the keyboard must reach them.
  // biome-ignore lint/a11y/noNoninteractiveTabindex: See above.
  pre: ({ children }: ComponentProps<"pre">) => <pre tabIndex={0}>{children}</pre>,
  // biome-ignore lint/a11y/noNoninteractiveTabindex: See above.
  table: ({ children }: ComponentProps<"table">) => <table tabIndex={0}>{children}</table>,
};
