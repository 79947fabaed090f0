import { List, Stack, Text } from "@mantine/core";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Notice } from "@/components/Notice";
import { Time } from "@/components/Time";
import { live } from "./system";

const UnbelievedProxies = graphql(`query UnbelievedProxies { unbelievedProxies { address node seenAt } }`);

/** Shows nothing while all is well. */
export function ProxyWarning() {
  const proxies = useGraphQuery(UnbelievedProxies, {}, live).data?.unbelievedProxies;
  if (!proxies?.length) return null;
  return (
    <Notice tone="warn">
      <Stack gap="xs" style={{ overflowWrap: "anywhere" }}>
        <Text fw={600}>A proxy is not trusted</Text>
        <Text>
          Its X-Forwarded-For header is ignored, so all who come through it share one country and one rate limit. If it
          is yours, add its address to WAYPOST_TRUSTED_PROXIES and restart.
        </Text>
        <List aria-label="Untrusted proxies" fz="inherit">
          {proxies.map(({ address, node, seenAt }) => (
            <List.Item key={`${node} ${address}`}>
              <b>{address}</b> reached {node ? `the node ${node}` : "the API"} <Time value={seenAt} />
            </List.Item>
          ))}
        </List>
      </Stack>
    </Notice>
  );
}
