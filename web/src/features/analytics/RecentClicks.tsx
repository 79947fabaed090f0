import { Group, Text } from "@mantine/core";
import { shortName } from "@/components/shortUrls";
import classes from "./analytics.module.css";
import { Card, CardList } from "./Card";
import { nameOf } from "./dimensions";
import type { Stats } from "./operations";

type Props = { clicks: Stats["recent"]; ofLink: boolean; timeZone: string };

export function RecentClicks({ clicks, ofLink, timeZone }: Props) {
  const when = new Intl.DateTimeFormat(undefined, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
    timeZone,
  });
  return (
    <Card title="Recent clicks">
      <CardList label="Recent clicks">
        {clicks.map(({ at, shortUrl, country, city, referrer, device, browser, os }, index) => {
          const place = city ?? (country ? nameOf("COUNTRY", country) : "Unknown place");
          const facts = [!ofLink && place, nameOf("REFERRER", referrer), browser, os, device];
          return (
            // biome-ignore lint/suspicious/noArrayIndexKey: A click has no ID, and its row has no state.
            <li key={index} className={classes.click}>
              <Group justify="space-between" wrap="nowrap">
                <Text truncate>{ofLink ? place : shortName(shortUrl)}</Text>
                <Text component="time" dateTime={at} c="dimmed" fz={12} flex="none">
                  {when.format(new Date(at))}
                </Text>
              </Group>
              <Text c="dimmed" fz={12} truncate>
                {facts.filter(Boolean).join(" · ")}
              </Text>
            </li>
          );
        })}
      </CardList>
    </Card>
  );
}
