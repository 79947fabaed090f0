import { Button, Divider, Text } from "@mantine/core";
import { useService } from "@/api/viewer";
import { Policies } from "./Policies";

export function SingleSignOn({ next = "/" }: { next?: string }) {
  const { singleSignOn, termsUrl } = useService();
  if (!singleSignOn) return null;
  return (
    <>
      <Divider label="or" />
      <Button component="a" href={`/auth/sso?${new URLSearchParams({ next })}`} variant="default">
        Continue with {singleSignOn}
      </Button>
      {termsUrl && (
        <Text size="xs" c="dimmed" ta="center">
          By continuing with {singleSignOn}, you accept <Policies />.
        </Text>
      )}
    </>
  );
}
