import { Paper, Text } from "@mantine/core";
import { formatAmount } from "@/components/amounts";
import { Figure } from "@/components/Figure";
import { count } from "@/components/text";
import classes from "./analytics.module.css";
import type { Stats } from "./operations";
import { rate } from "./results";

export function Funnel({ stats }: { stats: Stats }) {
  const { clicks, leads = 0, sales = 0, converted = 0, conversionRate, revenue = [] } = stats;
  const steps = [
    { label: "Clicks", size: clicks },
    { label: "Leads", size: leads },
    { label: "Sales", size: sales },
  ];
  const widest = Math.max(clicks, leads, sales, 1);
  return (
    <Paper component="section" aria-label="Funnel" withBorder className={classes.funnel}>
      <ol aria-label="Steps">
        {steps.map(({ label, size }, place) => (
          <li key={label} className={classes.share}>
            <span className={classes.shareName}>
              <span className={classes.bar} style={{ width: `${(100 * size) / widest}%` }} />
              <Text span pos="relative">
                {label}
              </Text>
            </span>{" "}
            <Text span fw={600} miw={48} ta="right">
              {size.toLocaleString()}
            </Text>{" "}
            <Text span c="dimmed" fz={12} w={84} ta="right">
              {place > 0 && clicks > 0 && `${rate(size / clicks)} of clicks`}
            </Text>
          </li>
        ))}
      </ol>
      <div className={classes.headline}>
        <Figure label="Conversion rate" detail={`${count(converted, "click")} led to a lead or a sale`}>
          {rate(conversionRate)}
        </Figure>
        {revenue.map((money) => (
          <Figure key={money.currency} label="Revenue" detail="After refunds">
            {formatAmount(money)}
          </Figure>
        ))}
      </div>
    </Paper>
  );
}
