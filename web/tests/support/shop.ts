import { createHmac } from "node:crypto";
import { serve } from "./processes";

export const paystackSecret = "sk_test_of_the_shops_own";

type Setup = { script?: string; apiUrl?: string; key?: string; webhookUrl?: string };

/** A small shop. It asks for consent, reports sign-ups by the script, and sales and refunds in both ways. */
export async function startShop() {
  const setup: Setup = {};
  const page = () => `<!doctype html><title>Shop</title>${setup.script?.replace("<script", "<script data-consent")}
    <button onclick="waypost.consent()">Accept cookies</button>
    <button onclick="waypost.lead({ customerId: 'Ama@example.test' }).then((sent) => out.value = sent ? 'Welcome' : 'Unseen')">Sign up</button>
    <button onclick="fetch('/pay').then(async (reply) => out.value = await reply.text())">Pay</button>
    <a href="https://buy.stripe.com/test?locale=en" onclick="return false">Pay by card</a>
    <output id="out"></output>`;
  const server = await serve(async (request, response) => {
    if (request.url !== "/pay") return void response.setHeader("Content-Type", "text/html").end(page());
    const clickId = /wp_click=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1];
    const reply = await report({ kind: "SALE", eventId: "order-1", clickId, amount: 4500 });
    response.end(`Paid: ${reply.status}`);
  });

  const report = (event: object) =>
    fetch(`${setup.apiUrl}/v1/conversions`, {
      method: "POST",
      headers: { Authorization: `Bearer ${setup.key}`, "Content-Type": "application/json" },
      body: JSON.stringify({ customerId: "ama@example.test", currency: "GHS", ...event }),
    });

  function fromPaystack(event: string, data: object) {
    const body = JSON.stringify({ event, data });
    const signature = createHmac("sha512", paystackSecret).update(body).digest("hex");
    return fetch(setup.webhookUrl ?? "", { method: "POST", headers: { "X-Paystack-Signature": signature }, body });
  }

  return { ...server, setup, report, fromPaystack };
}
