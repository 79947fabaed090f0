import { Checkbox, type CheckboxGroupProps, Stack } from "@mantine/core";
import { graphql, type Role } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Notice } from "@/components/Notice";
import { QueryState } from "@/components/QueryState";
import { Time } from "@/components/Time";
import { count } from "@/components/text";
import { roles } from "./roles";

const MembersKeys = graphql(
  `query MembersKeys { tenant { apiKeys { id name lastUsedAt leastRole maker { memberId } } } }`,
);

const rank = (role?: Role) => (role ? Object.keys(roles).indexOf(role) : -1);

type Props = Omit<CheckboxGroupProps, "children" | "role"> & {
  member: { id: string; isViewer: boolean };
  /** Absent if they are being removed. */
  newRole?: Role;
};

/** Shows the keys that a change to a member revokes, and lets the viewer keep some as their own. */
export function TakeOverKeys({ member, newRole, ...field }: Props) {
  return (
    <QueryState query={useGraphQuery(MembersKeys, {})}>
      {({ tenant }) => {
        const keys = tenant.apiKeys.filter(
          ({ id, maker, leastRole }) =>
            maker?.memberId === member.id && (rank(leastRole) > rank(newRole) || field.value?.includes(id)),
        );
        if (keys.length === 0) return null;
        if (member.isViewer) {
          return <Notice tone="warn">This revokes your API keys: {keys.map(({ name }) => name).join(", ")}.</Notice>;
        }
        return (
          <Checkbox.Group
            label={`This revokes ${count(keys.length, "API key")} of theirs`}
            description="Tick a key to take it over instead. It then goes on working, also for anyone who has a copy."
            {...field}
          >
            <Stack gap="sm" my="xs">
              {keys.map(({ id, name, lastUsedAt }) => (
                <Checkbox
                  key={id}
                  value={id}
                  radius="sm"
                  label={`Take over ${name}`}
                  description={
                    lastUsedAt ? (
                      <>
                        Last used <Time value={lastUsedAt} />
                      </>
                    ) : (
                      "Never used"
                    )
                  }
                />
              ))}
            </Stack>
          </Checkbox.Group>
        );
      }}
    </QueryState>
  );
}
