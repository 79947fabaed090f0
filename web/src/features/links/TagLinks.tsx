import { Group, type GroupProps } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useWorkspace } from "@/features/workspace/current";
import classes from "./links.module.css";
import type { LinkView } from "./view";

/** A link's tags. Each leads to the list of the links that have it, within `view`. */
export function TagLinks({ tags, view, ...layout }: GroupProps & { tags: string[]; view: LinkView }) {
  const tenantId = useWorkspace().id;
  if (tags.length === 0) return null;
  return (
    <Group gap={4} {...layout}>
      {tags.map((tag) => (
        <Link key={tag} to="/w/$tenantId/links" params={{ tenantId }} search={{ ...view, tag }} className={classes.tag}>
          {tag}
        </Link>
      ))}
    </Group>
  );
}
