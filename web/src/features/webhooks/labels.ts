import type { Tone } from "@/components/Notice";
import { type Payload, refuse } from "@/components/useAction";
import type { Delivery, Webhook } from "./operations";

export type WebhookEvent = Webhook["events"][number];

export const eventLabels: Record<WebhookEvent, string> = {
  LINK_CREATED: "Link created",
  LINK_UPDATED: "Link updated",
  LINK_DELETED: "Link deleted",
  LINK_EXPIRED: "Link expired",
  LINK_BLOCKED: "Link blocked",
  LINK_BROKEN: "Destination broken",
  LINK_CLICKED: "Each click, in batches",
  CLICKS_COUNTED: "Clicks, each minute",
  LEAD_CREATED: "Lead",
  SALE_CREATED: "Sale",
  REFUND_CREATED: "Refund",
  DOMAIN_VERIFIED: "Domain verified",
  DOMAIN_FAILING: "Domain’s proof missing",
  DOMAIN_LOST: "Domain lost",
  DOMAIN_REMOVED: "Domain removed",
  CERTIFICATE_ISSUED: "Certificate issued",
  CERTIFICATE_FAILED: "Certificate failed",
  CERTIFICATE_EXPIRING: "Certificate expiring",
  WALLET_CREDITED: "Wallet credited",
  WALLET_DEBITED: "Money taken back",
  WALLET_LOW_BALANCE: "Balance low",
};

export const allEvents = Object.keys(eventLabels) as WebhookEvent[];

export function eventsInWords({ events }: Webhook) {
  return events.length === allEvents.length ? "All events" : events.map((event) => eventLabels[event]).join(" · ");
}

export function nameOf({ description, url }: Webhook) {
  return description || url.replace(/^https?:\/\/|[/?#].*/g, "");
}

type State = { tone: Tone; label: string };

export function stateOf({ disabledFor, failingSince, held }: Webhook): State {
  if (disabledFor) return { tone: disabledFor === "BY_HAND" ? "plain" : "bad", label: "Disabled" };
  if (held) return { tone: "warn", label: "On hold" };
  return failingSince ? { tone: "warn", label: "Failing" } : { tone: "good", label: "Enabled" };
}

export function deliveryState({ status, attempts }: Delivery): State {
  if (status === "PENDING")
    return attempts > 0 ? { tone: "warn", label: "Retrying" } : { tone: "plain", label: "Waiting" };
  if (status === "FAILED" && attempts === 0) return { tone: "plain", label: "Skipped" };
  return status === "DELIVERED" ? { tone: "good", label: "Delivered" } : { tone: "bad", label: "Failed" };
}

export const lastSucceeded = ({ responseStatus }: Delivery) => Math.floor((responseStatus ?? 0) / 100) === 2;

/** The API reports an endpoint's refusal in the delivery. To whoever pressed the button, it is a failure. */
export function outcomeOf({ delivery, userErrors }: Payload & { delivery: Delivery | null }): Payload {
  if (!delivery || lastSucceeded(delivery)) return { userErrors };
  return refuse("url", delivery.problem ?? `The endpoint answered ${delivery.responseStatus}.`);
}
