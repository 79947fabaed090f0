import { Button, Group, Stack, Text } from "@mantine/core";
import { useGraphQuery } from "@/api/queries";
import { Changes } from "@/components/Changes";
import { Notice } from "@/components/Notice";
import { Time } from "@/components/Time";
import { LinkHistory } from "../panels/operations";

const mostShown = 3;

function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}

type Props = { id: string /** The revision that the edit began from. */; since: number; onLoad: () => void };

/** What someone else changed during an edit, and the choice between the two versions. */
export function Conflict({ id, since, onLoad }: Props) {
  const history = useGraphQuery(LinkHistory, { id }).data?.link?.history ?? [];
  const theirs = history.filter(({ revision }) => revision > since).slice(0, mostShown);
  return (
    <Notice tone="bad">
      <Stack gap="xs">
        Someone else changed the same part of this link while you were editing. Nothing was saved, and what you typed is
        still here. Loading their version discards it.
        {theirs.map((version) => (
          <div key={version.revision}>
            <Text fw={550}>
              <Time value={version.at} precise />
              {version.author && ` · ${version.author}`}
            </Text>
            <Changes changes={version.changes} />
          </div>
        ))}
        <Group key={theirs.length} ref={reveal} gap="xs" style={{ scrollMargin: 24 }}>
          <Button variant="default" onClick={onLoad}>
            Load their version
          </Button>
          <Button type="submit" value="overwrite" variant="default">
            Overwrite with mine
          </Button>
        </Group>
      </Stack>
    </Notice>
  );
}
