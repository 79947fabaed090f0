import { Box, Center, Image, Paper, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { ImageIcon } from "lucide-react";
import { useTenantId } from "@/api/client";
import { graphQuery } from "@/api/queries";
import { withoutScheme } from "@/components/text";
import { PicturePreview } from "./operations";
import { hasCard, type LinkValues } from "./values";

export function CardPreview({ values }: { values: LinkValues }) {
  const { title, description, imageUrl } = values.card;
  const site = withoutScheme(values.url.trim()).split(/[/?#]/)[0] || "the destination";
  return (
    <Paper component="figure" aria-label="Card preview" withBorder m={0} mb="auto" style={{ overflow: "hidden" }}>
      {imageUrl.trim() && <Picture address={imageUrl.trim()} />}
      <Box p="sm" style={{ overflowWrap: "anywhere" }}>
        <Text fw={600} lineClamp={2} c={title ? undefined : "dimmed"}>
          {title || (hasCard(values) ? "The card’s title" : "No social card")}
        </Text>
        <Text c="dimmed" lineClamp={3}>
          {hasCard(values) ? description : `Chat and social apps show what ${site} gives them.`}
        </Text>
      </Box>
    </Paper>
  );
}

/** The server fetches it, since the browser contacts no other host. */
function Picture({ address }: { address: string }) {
  const [url] = useDebouncedValue(address, 600);
  const { data, isPending } = useQuery({ ...graphQuery(PicturePreview, { url }, useTenantId()), staleTime: "static" });
  if (data?.picturePreview)
    return <Image src={data.picturePreview} alt="The card’s picture" style={{ aspectRatio: 1.91 }} />;
  return (
    <Center px="sm" bg="var(--canvas)" c="dimmed" style={{ aspectRatio: 1.91 }}>
      <ImageIcon />
      <Text size="xs" ml={6}>
        {isPending ? "Fetching the picture…" : "This picture cannot be previewed."}
      </Text>
    </Center>
  );
}
