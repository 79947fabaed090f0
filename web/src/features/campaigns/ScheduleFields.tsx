import { Box, SimpleGrid, Stack } from "@mantine/core";
import type { UseFormReturnType } from "@mantine/form";
import { TimeField } from "@/components/TimeField";
import { withoutScheme } from "@/components/text";
import { UrlField } from "@/features/links/editor/fields";
import type { ScheduleValues } from "./schedule";

type Fields = Pick<UseFormReturnType<{ schedule: ScheduleValues }>, "errors"> & {
  getInputProps: (path: string) => ReturnType<UseFormReturnType<unknown>["getInputProps"]>;
};

export function ScheduleFields({
  fields,
  destinations,
}: {
  fields: Fields;
  destinations: { key: string; url: string }[];
}) {
  const { getInputProps: field, errors } = fields;
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      <TimeField
        label="Starts"
        description="In your time zone. Until then, visitors get 404."
        {...field("schedule.startsAt")}
      />
      <Box visibleFrom="sm" />
      <TimeField
        label="Switches"
        description="From then, the links lead elsewhere."
        {...field("schedule.switchesAt")}
      />
      <Stack>
        {destinations.map(({ key, url }, place) => (
          <UrlField
            key={key}
            label={
              destinations.length > 1 ? `Destination ${place + 1} after the switch` : "Destination after the switch"
            }
            description={`Empty keeps ${withoutScheme(url).slice(0, 40) || "it as it is"}.`}
            placeholder="https://"
            {...field(`schedule.laterUrls.${place}.url`)}
            error={errors[`schedule.laterUrls.${place}`]}
          />
        ))}
      </Stack>
      <TimeField label="Ends" description="A date alone lasts through that day." {...field("schedule.endsAt")} />
      <UrlField
        label="Destination after the end"
        description="Without one, visitors are told that the link is gone."
        placeholder="https://"
        {...field("schedule.endedUrl")}
      />
    </SimpleGrid>
  );
}
