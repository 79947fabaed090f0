import { Table } from "@mantine/core";
import type { ReactNode } from "react";
import classes from "./analytics.module.css";
import { type Results, rate, revenueInWords } from "./results";

type Props = {
  label: string;
  /** The first column's heading. */
  of: string;
  withResults: boolean;
  rows: (Results & { key: string; name: ReactNode; clicks: number })[];
};

/** Figures side by side. On a phone it scrolls sideways. */
export function FigureTable({ label, of, withResults, rows }: Props) {
  const columns = ["Clicks", ...(withResults ? ["Leads", "Sales", "Converted", "Revenue"] : [])];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls, so the keyboard must reach it.
    <div className={classes.table} tabIndex={0}>
      <Table aria-label={label}>
        <Table.Thead>
          <Table.Tr>
            {[of, ...columns].map((column) => (
              <Table.Th key={column}>{column}</Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map(({ key, name, clicks, leads, sales, conversionRate, revenue }) => (
            <Table.Tr key={key}>
              <Table.Td>{name}</Table.Td>
              <Table.Td>{clicks.toLocaleString()}</Table.Td>
              {withResults && (
                <>
                  <Table.Td>{leads?.toLocaleString()}</Table.Td>
                  <Table.Td>{sales?.toLocaleString()}</Table.Td>
                  <Table.Td>{rate(conversionRate)}</Table.Td>
                  <Table.Td>{revenueInWords(revenue) || "–"}</Table.Td>
                </>
              )}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}
