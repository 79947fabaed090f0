import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

/** An HTTP server on a free loopback port. */
export async function serve(listener?: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const stop = async () => {
    server.closeAllConnections();
    await once(server.close(), "close");
  };
  return { server, port, url: `http://127.0.0.1:${port}`, stop };
}

export async function freePort() {
  const { port, stop } = await serve();
  await stop();
  return port;
}

/** Starts a program and waits until `isReady`. It returns a function that stops the program. */
export async function start(
  program: string,
  args: string[],
  settings: Record<string, string>,
  isReady: (output: string) => boolean | Promise<boolean>,
) {
  // The developer's own settings must not reach the servers under test.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(WAYPOST_(?!TOOLS_DIR)|MP_)/.test(name));
  const child = spawn(program, args, { env: { ...Object.fromEntries(inherited), ...settings } });
  let output = "";
  let running = true;
  const record = (text: unknown) => {
    output += text;
  };
  child.stdout.on("data", record);
  child.stderr.on("data", record);
  child.on("error", record);
  const ended = new Promise<void>((resolve) =>
    child.on("close", () => {
      running = false;
      resolve();
    }),
  );
  const stop = () => {
    child.kill("SIGINT");
    return ended;
  };

  const deadline = Date.now() + 90_000;
  while (!(await isReady(output))) {
    if (!running || Date.now() > deadline) {
      await stop();
      throw new Error(`${program} did not start:\n${output}`);
    }
    await sleep(50);
  }
  return stop;
}
