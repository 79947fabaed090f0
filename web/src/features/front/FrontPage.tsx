import { Group, Paper, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { ChartLine, Globe, QrCode } from "lucide-react";
import { useService } from "@/api/viewer";
import { ButtonLink } from "@/components/RouterLinks";
import { useTitle } from "@/components/useTitle";
import { PriceSummary } from "@/features/prices/PriceSummary";
import { Logo, ServiceLinks } from "@/shell/Brand";

const points = [
  { icon: QrCode, title: "Safe to print", text: "Change where a link or its QR code leads, long after it is printed." },
  { icon: Globe, title: "On your own domain", text: "Use your name, with a certificate that renews itself." },
  { icon: ChartLine, title: "Every click counted", text: "See which places, devices and campaigns bring people." },
];

/** What a stranger sees at the root. */
export default function FrontPage() {
  const { name, signUp, pricePerLink } = useService();
  useTitle("Short links");
  return (
    <Stack component="main" maw={880} mx="auto" px="md" pt="10vh" pb="xl" gap={40}>
      <Stack align="center" ta="center" gap="sm">
        <Logo size={56} />
        <Title order={1} fz={36}>
          {name}
        </Title>
        <Text c="dimmed" fz="lg">
          Short links and QR codes that keep working.
        </Text>
        <Group gap="xs" mt="xs">
          {signUp === "OPEN" && <ButtonLink to="/sign-up">Create an account</ButtonLink>}
          <ButtonLink to="/sign-in" variant={signUp === "OPEN" ? "default" : undefined}>
            Sign in
          </ButtonLink>
        </Group>
      </Stack>
      <SimpleGrid cols={{ base: 1, sm: 3 }} spacing="lg">
        {points.map(({ icon: Icon, title, text }) => (
          <Stack key={title} gap={4} align="center" ta="center">
            <Icon color="var(--mantine-color-anchor)" />
            <Title order={2}>{title}</Title>
            <Text c="dimmed">{text}</Text>
          </Stack>
        ))}
      </SimpleGrid>
      {pricePerLink.amount > 0 && (
        <Paper component="section" aria-label="Prices" withBorder p={24} maw={432} w="100%" mx="auto">
          <Stack>
            <PriceSummary />
          </Stack>
        </Paper>
      )}
      <ServiceLinks justify="center" />
    </Stack>
  );
}
