import "graphiql/style.css";
import "./page.css";
import { GraphiQL, type GraphiQLProps } from "graphiql";
import { accessToken, refreshSession } from "@/api/session";
import { mount } from "@/mount";

const welcome = `# Requests are made as whoever is signed in to the web app, in their first workspace.
# Under Headers, "Waypost-Tenant" chooses another, and "Authorization": "Bearer KEY" uses an API key.

{
  links(first: 5) {
    edges {
      node {
        shortUrl
        url
        clicks
      }
    }
  }
}
`;

const fetcher: GraphiQLProps["fetcher"] = async (operation, options) => {
  const send = async (token: string | null) => {
    const headers = new Headers(options?.headers as Record<string, string> | undefined);
    headers.set("Content-Type", "application/json");
    if (token && !headers.has("Authorization")) headers.set("Authorization", `Bearer ${token}`);
    return (await fetch("/graphql", { method: "POST", headers, body: JSON.stringify(operation) })).json();
  };
  const token = await accessToken();
  const reply = await send(token);
  return token && reply.errors?.[0]?.extensions?.code === "UNAUTHENTICATED" ? send(await refreshSession()) : reply;
};

mount(<GraphiQL fetcher={fetcher} defaultQuery={welcome} />);
