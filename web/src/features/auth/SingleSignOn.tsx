import { Button, Divider } from "@mantine/core";
import { useService } from "@/api/viewer";

export function SingleSignOn({ next = "/" }: { next?: string }) {
  const { singleSignOn } = useService();
  if (!singleSignOn) return null;
  return (
    <>
      <Divider label="or" />
      <Button component="a" href={`/auth/sso?${new URLSearchParams({ next })}`} variant="default">
        Continue with {singleSignOn}
      </Button>
    </>
  );
}
