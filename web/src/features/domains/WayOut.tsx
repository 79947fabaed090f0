import { Group } from "@mantine/core";
import { DownloadButton } from "@/components/DownloadButton";
import { Section } from "@/components/Page";

export function WayOut({ hostname }: { hostname: string }) {
  const path = (format: string) => `/v1/exports/redirects?${new URLSearchParams({ domain: hostname, format })}`;
  return (
    <Section title="Take the links with you" description="Any web server can keep your printed links working.">
      <Group gap="xs">
        <DownloadButton path={path("nginx")} name={`${hostname}.conf`}>
          For nginx
        </DownloadButton>
        <DownloadButton path={path("redirects")} name="_redirects">
          As _redirects
        </DownloadButton>
      </Group>
    </Section>
  );
}
