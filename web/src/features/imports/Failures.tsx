import { Button, Text } from "@mantine/core";
import { useState } from "react";
import { DownloadButton } from "@/components/DownloadButton";
import { Section } from "@/components/Page";
import { Row, Rows } from "@/components/Rows";
import classes from "./imports.module.css";
import type { Import } from "./operations";

const shownAtFirst = 10;
const mostListed = 100;

export function Failures({ job: { id, failures }, title }: { job: Import; title: string }) {
  const [all, setAll] = useState(false);
  if (failures.length === 0) return null;
  const shown = all ? failures : failures.slice(0, shownAtFirst);
  const file = (
    <DownloadButton path={`/v1/imports/${id}/failures.csv`} name="failed-rows.csv">
      Download CSV
    </DownloadButton>
  );
  return (
    <Section title={title} description="The file has them all, with their reasons." actions={file}>
      <Rows label={title}>
        {shown.map(({ line, code, url, reason }) => (
          <Row
            key={`${line} ${code} ${reason}`}
            title={
              <>
                Line {line.toLocaleString()}:{" "}
                <Text span fw={400}>
                  {reason}
                </Text>
              </>
            }
            detail={<span className={classes.clamped}>{[code, url].filter(Boolean).join(" → ")}</span>}
          />
        ))}
      </Rows>
      {shown.length < failures.length && (
        <Button variant="default" mx="auto" onClick={() => setAll(true)}>
          Show {failures.length < mostListed ? "all" : "the first"} {failures.length}
        </Button>
      )}
    </Section>
  );
}
