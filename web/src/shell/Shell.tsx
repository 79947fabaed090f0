import { Box, Burger, Button, Drawer, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Outlet, useRouter } from "@tanstack/react-router";
import { useEffect, useRef } from "react";
import { pollEvery, readAgain, standing } from "@/api/queries";
import { useService, viewerQuery } from "@/api/viewer";
import { RestoreNotices } from "@/features/restore/RestoreNotices";
import { useCurrentMembership } from "@/features/workspace/current";
import { Palette } from "./Palette";
import { Sidebar } from "./Sidebar";
import classes from "./shell.module.css";

/** The sidebar and the panel around every signed-in screen. */
export function Shell() {
  const [menuOpen, { open, close }] = useDisclosure();
  const membership = useCurrentMembership();
  const service = useService();
  const main = useRef<HTMLElement>(null);
  const router = useRouter();
  useEffect(() => router.subscribe("onBeforeNavigate", close), [router, close]);
  // Someone else can change a role or delete a workspace at any time.
  useQuery({ ...viewerQuery, refetchInterval: pollEvery });
  useEffect(() => router.subscribe("onResolved", ({ pathChanged }) => pathChanged && readAgain(standing)), [router]);

  return (
    <div className={classes.shell}>
      <header className="screen-only">
        <Button className={classes.skip} onClick={() => main.current?.focus()}>
          Skip to content
        </Button>
        <Box className={classes.sidebar} visibleFrom="md">
          <Sidebar />
        </Box>
        <Box className={classes.topbar} hiddenFrom="md">
          <Burger size="sm" onClick={open} aria-label="Open the menu" />
          <Text fw={600} truncate>
            {membership?.name ?? service.name}
          </Text>
        </Box>
      </header>
      <Drawer
        opened={menuOpen}
        onClose={close}
        size={280}
        padding="sm"
        title="Menu"
        closeButtonProps={{ "aria-label": "Close the menu" }}
        styles={{ body: { height: "calc(100% - 60px)" } }}
      >
        <Sidebar />
      </Drawer>
      <Palette />
      <main ref={main} tabIndex={-1} className={classes.main}>
        <div className={classes.content}>
          <RestoreNotices />
          <Outlet />
        </div>
      </main>
    </div>
  );
}
