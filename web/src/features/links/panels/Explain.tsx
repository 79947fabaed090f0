import { NativeSelect, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import isoCodes from "i18n-iso-countries/codes.json";
import { Copyable } from "@/components/Copy";
import { Notice, Status } from "@/components/Notice";
import { Loading } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { TimeField } from "@/components/TimeField";
import { keyIn, optionsOf } from "@/components/text";
import { halfTyped, isWhole, toInstant } from "@/components/times";
import { nameOf } from "@/features/analytics/dimensions";
import { percent } from "@/features/analytics/format";
import { type ExplainedLink, LinkExplain } from "./operations";
import { useLiveQuery } from "./useLiveQuery";

const countries = isoCodes
  .map(([code = ""]) => ({ value: code, label: nameOf("COUNTRY", code) }))
  .sort((a, b) => a.label.localeCompare(b.label));

const devices = {
  WINDOWS: { label: "Windows" },
  MACOS: { label: "macOS" },
  LINUX: { label: "Linux" },
  DESKTOP: { label: "Another desktop" },
  ANDROID: { label: "Android" },
  IOS: { label: "iPhone or iPad" },
};

const projections = {
  CURRENT: { tone: "good", text: "The redirect servers’ copy of this link is current." },
  BEHIND: { tone: "warn", text: "The redirect servers’ copy is behind, so visitors may not get this answer yet." },
  UNKNOWN: { tone: "warn", text: "The redirect servers’ copy cannot be checked just now." },
} as const;

export function Explain({ id }: { id: string }) {
  const { values, getInputProps: field } = useForm({
    initialValues: { country: "", platform: "WINDOWS", language: "", at: "", query: "", path: "" },
  });
  const whole = isWhole(values.at);
  const visit = {
    country: values.country || null,
    platform: keyIn(devices, values.platform),
    language: values.language || null,
    at: whole ? toInstant(values.at, "start") : null,
    query: values.query.replace(/^\?/, "") || null,
    path: values.path ? values.path.replace(/^\/?/, "/") : null,
  };
  const { data, error, outdated } = useLiveQuery(LinkExplain, { id, visit });
  const verbatim = { autoCapitalize: "none", autoComplete: "off", spellCheck: false };
  return (
    <Stack>
      <Text c="dimmed">Describe a visit to see what it would get. No click is counted.</Text>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        <NativeSelect label="Country" data={[{ value: "", label: "Unknown" }, ...countries]} {...field("country")} />
        <NativeSelect label="Device" data={optionsOf(devices)} {...field("platform")} />
        <TextInput label="Language" placeholder="fr-CA, en;q=0.8" {...verbatim} {...field("language")} />
        <TimeField
          label="Time"
          description="In your time zone. Empty is now, and a date alone is its start."
          {...field("at")}
          error={!whole && halfTyped}
        />
        <TextInput label="Query" placeholder="ref=mail" {...verbatim} {...field("query")} />
        {(data?.link?.forwardPath || values.path) && (
          <TextInput label="Rest of the path" placeholder="/guide" {...verbatim} {...field("path")} />
        )}
      </SimpleGrid>
      {error && <Notice tone="bad">{error.message}</Notice>}
      {!error && !data && <Loading />}
      {!error && whole && data?.link && (
        <Stack component="section" aria-label="Answer" aria-busy={outdated} gap="sm">
          <Answer {...data.link} />
        </Stack>
      )}
    </Stack>
  );
}

function Answer({ explain, rules, variants }: ExplainedLink) {
  const { status, location, cacheControl, winningRule } = explain;
  const answer = [`HTTP ${status}`, location && `Location: ${location}`, `Cache-Control: ${cacheControl}`];
  const totalWeight = variants.reduce((sum, { weight }) => sum + weight, 0);
  const reasons = explain.rules.map((reason, place) => ({ reason, place }));
  const sides = explain.variantLocations.map((url, place) => ({ url, place, weight: variants[place]?.weight ?? 0 }));
  const { tone, text } = projections[explain.projection];
  return (
    <>
      <Text fw={550} role="status" style={{ overflowWrap: "anywhere" }}>
        {explain.summary}
      </Text>
      {explain.asksForPassword && <Text>The visitor is asked for the password before being sent on.</Text>}
      <Copyable label="the answer" value={answer.filter(Boolean).join("\n")} />
      {reasons.length > 0 && (
        <Rows label="Rules">
          {reasons.map(({ reason, place }) => (
            <Row key={place} title={`Rule ${place + 1} · ${rules[place]?.url}`} detail={reason}>
              {place === winningRule && <Status tone="good">Wins</Status>}
            </Row>
          ))}
        </Rows>
      )}
      {sides.length > 0 && (
        <Rows label="Split">
          {sides.map(({ url, place, weight }) => (
            <Row key={place} title={url} detail={`${percent(weight / totalWeight)} of such visitors`} />
          ))}
        </Rows>
      )}
      <Notice tone={tone}>{text}</Notice>
    </>
  );
}
