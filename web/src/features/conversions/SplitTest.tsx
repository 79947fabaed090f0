import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { ConfirmButton } from "@/components/Dialog";
import { Notice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count, withoutScheme } from "@/components/text";
import classes from "@/features/analytics/analytics.module.css";
import { rate } from "@/features/analytics/results";

const LinkSplitTest = graphql(`
  query LinkSplitTest($id: ID!) {
    link(id: $id) { trackConversions splitTest { since winner variants { number url clicks converted rate low high } } }
  }
`);

const SplitEnd = graphql(
  `mutation SplitEnd($id: ID!, $winner: Int!) { splitEnd(id: $id, winner: $winner) { userErrors { ...Problem } } }`,
  [Problem],
);

const nameAt = (place: number) => `Variant ${String.fromCharCode(65 + place)}`;

/** Shows nothing for a link without a split. */
export function SplitTest({ id, canEnd }: { id: string; canEnd: boolean }) {
  const send = useSend();
  const link = useGraphQuery(LinkSplitTest, { id }).data?.link;
  if (!link?.splitTest) return null;
  const { since, winner, variants } = link.splitTest;
  const winning = variants.findIndex(({ number }) => number === winner);
  const scale = 100 / Math.max(...variants.map(({ high }) => high));
  const verdict = !link.trackConversions
    ? "Turn on conversion tracking for this link to see which variant does better."
    : winning >= 0
      ? `${nameAt(winning)} converts best. A difference this clear is very unlikely to be chance.`
      : "There is too little to tell yet. Any difference so far may be chance.";
  const description = (
    <>
      Counted from <Time value={since} precise />, when the split last changed. Each bar is a 95% interval.
    </>
  );
  return (
    <Section title="A/B test" description={description}>
      <Notice tone={winning >= 0 ? "good" : "plain"}>{verdict}</Notice>
      <Rows label="Variants">
        {variants.map(({ number, url, clicks, converted, rate: share, low, high }, place) => (
          <Row
            key={number}
            title={`${nameAt(place)} · ${withoutScheme(url)}`}
            detail={
              <>
                {converted.toLocaleString()} of {count(clicks, "click")} converted
                {clicks > 0 && `: ${rate(share)} (${rate(low)} to ${rate(high)})`}
                <span className={classes.interval}>
                  <i style={{ left: `${low * scale}%`, width: `${(high - low) * scale}%` }} />
                </span>
              </>
            }
          >
            {canEnd && (
              <ConfirmButton
                label="End on this"
                title={`End the test on ${nameAt(place)}?`}
                button={number === winner ? { variant: "filled" } : undefined}
                submit={async () => (await send(SplitEnd, { id, winner: number })).splitEnd}
                done="The split has ended"
              >
                {withoutScheme(url)} becomes the link’s destination, and the split is removed.
              </ConfirmButton>
            )}
          </Row>
        ))}
      </Rows>
    </Section>
  );
}
