import { createHmac } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { serve } from "./processes";

export const paystackKey = "sk_test_for_the_stand_in";

type Order = { email: string; amount: number; currency: string; reference: string; callback_url: string };
type Transaction = Order & { id: number; status: "abandoned" | "pending" | "success" | "failed" };

const authorization = { authorization_code: "AUTH_1", card_type: "visa", last4: "4081", reusable: true };

const payPage = ({ amount, currency }: Order) => `<!doctype html><title>Paystack</title><link rel="icon" href="data:,">
<h1>Pay ${amount} minor units of ${currency}</h1>
<form method="post"><button name="status" value="success">Pay</button>
<button name="status" value="pending">Approve later</button><button name="status" value="failed">Decline</button></form>`;

function reply(response: ServerResponse, code: number, message: string, data?: object) {
  response.writeHead(code, { "Content-Type": "application/json" });
  response.end(JSON.stringify({ status: code === 200, message, data }));
}

/** Stands in for Paystack: it refuses what Paystack refuses, shows a page to pay on, and signs its webhooks. */
export async function startPaystack(webhookUrl: string) {
  const transactions = new Map<string, Transaction>();

  function problemWith({ email, amount, currency, reference, callback_url }: Order) {
    if (!/^\S+@\S+$/.test(email ?? "")) return "Invalid Email Address Passed";
    if (!Number.isInteger(amount) || amount < 10) return "Invalid Amount Sent";
    if (currency !== "GHS") return "Currency not supported by merchant";
    if (!/^[A-Za-z0-9.=-]+$/.test(reference ?? "")) return "Invalid character in transaction reference";
    if (transactions.has(reference)) return "Duplicate Transaction Reference";
    return URL.canParse(callback_url) ? undefined : "Invalid callback URL";
  }

  async function notify(event: string, data: object) {
    const body = JSON.stringify({ event, data });
    const signature = createHmac("sha512", paystackKey).update(body).digest("hex");
    const headers = { "Content-Type": "application/json", "x-paystack-signature": signature };
    const { status } = await fetch(webhookUrl, { method: "POST", headers, body });
    if (status !== 200) throw new Error(`The ${event} webhook was answered with ${status}.`);
  }

  async function checkout(transaction: Transaction, request: IncomingMessage, response: ServerResponse) {
    if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(payPage(transaction));
    transaction.status = new URLSearchParams(await text(request)).get("status") as Transaction["status"];
    if (transaction.status === "success") await notify("charge.success", transaction);
    const back = new URL(transaction.callback_url);
    for (const name of ["trxref", "reference"]) back.searchParams.append(name, transaction.reference);
    response.writeHead(303, { Location: back.href }).end();
  }

  const { url, stop } = await serve(async (request, response) => {
    const route = `${request.method} ${request.url}`;
    const known = transactions.get(route.split("/").at(-1) ?? "");
    if (known && request.url?.startsWith("/pay/")) return checkout(known, request, response);
    if (request.headers.authorization !== `Bearer ${paystackKey}`) return reply(response, 401, "Invalid key");
    if (known && route.startsWith("GET /transaction/verify/"))
      return reply(response, 200, "Verified", { ...known, authorization });
    if (/^GET \/(transaction|refund|dispute)\?/.test(route)) return reply(response, 200, "Retrieved", []);
    if (route !== "POST /transaction/initialize") return reply(response, 404, "Not found");
    if (request.headers["content-type"] !== "application/json") return reply(response, 400, "Send JSON");
    const order: Order = JSON.parse(await text(request));
    const problem = problemWith(order);
    if (problem) return reply(response, 400, problem);
    const { reference } = order;
    transactions.set(reference, { ...order, id: transactions.size + 1, status: "abandoned" });
    reply(response, 200, "Created", { authorization_url: `${url}/pay/${reference}`, reference });
  });

  function latestOf(email: string) {
    const transaction = [...transactions.values()].findLast((candidate) => candidate.email === email);
    if (!transaction) throw new Error(`${email} has begun no payment.`);
    return transaction;
  }

  return {
    url,
    stop,
    /** Completes someone's last payment, and loses its webhook. */
    approveSilently(email: string) {
      latestOf(email).status = "success";
    },
    /** Pays someone's last payment short. */
    underpay(email: string, amount: number) {
      return notify("charge.success", { ...latestOf(email), status: "success", amount });
    },
    /** Refunds all of someone's last payment. */
    refund(email: string) {
      const { id, reference, amount, currency } = latestOf(email);
      const refund = { transaction_reference: reference, refund_reference: `refund-${id}`, currency };
      return notify("refund.processed", { ...refund, amount: String(amount) });
    },
  };
}
