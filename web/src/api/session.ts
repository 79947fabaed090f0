import { graphql } from "./graphql";
import { post } from "./transport";

const Refresh = graphql(`mutation SessionRefresh { sessionRefresh { accessToken } }`);

// Undefined until the server has been asked; null when nobody is signed in. It is never stored.
let token: string | null | undefined;
let refreshing: Promise<string | null> | undefined;

// Tabs share one cookie, so when one signs in or out the others start afresh.
const otherTabs = new BroadcastChannel("waypost-session");
otherTabs.onmessage = () => location.reload();

export async function accessToken() {
  return token === undefined ? refreshSession() : token;
}

/** Trades the cookie for a new access token. Callers that arrive together share one request. */
export function refreshSession() {
  refreshing ??= oneTabAtATime(() => post(Refresh, {}))
    .then(({ sessionRefresh }) => {
      // The session was ended elsewhere. Loading the page again drops its data and asks for a sign-in.
      if (token && !sessionRefresh.accessToken) location.reload();
      token = sessionRefresh.accessToken;
      return token;
    })
    .finally(() => {
      refreshing = undefined;
    });
  return refreshing;
}

// Locks exist only on HTTPS and localhost. Elsewhere the server's grace period covers a race.
async function oneTabAtATime<T>(task: () => Promise<T>): Promise<T> {
  return navigator.locks ? await navigator.locks.request("waypost-refresh", task) : task();
}

export function startSession(newToken: string) {
  token = newToken;
  otherTabs.postMessage("changed");
}

/** Call it once the server has ended the session. It leaves the page, so that no data stays in memory. */
export function leaveSession(destination = "/sign-in") {
  token = null;
  otherTabs.postMessage("changed");
  if (destination === location.pathname + location.hash) location.reload();
  else location.assign(destination);
  // Never settles: whoever waits stays busy, and fetches nothing more, until the page has gone.
  return new Promise<never>(() => {});
}
