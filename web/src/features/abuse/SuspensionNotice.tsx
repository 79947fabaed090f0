import { Notice } from "@/components/Notice";
import { useStanding } from "@/features/trust/standing";
import { AppealButton } from "./Appeal";

export function SuspensionNotice() {
  const appealed = useStanding()?.appealed;
  return (
    <Notice tone="bad" action={appealed === false && <AppealButton title="Appeal the suspension" />}>
      This workspace is suspended. Its links do not redirect, and nothing in it can be changed.
      {appealed && " An appeal is waiting for an analyst."}
    </Notice>
  );
}
