(() => {
  const { src, dataset: options } = document.currentScript;
  const arrived = /[?&]wp_click=([\w-]{64})(&|$)/.exec(location.search)?.[1] ?? "";
  const stored = () => /(^|; )wp_click=([\w-]+)/.exec(document.cookie)?.[2] ?? "";
  let allowed = !("consent" in options);
  const clickId = () => (allowed && (stored() || arrived)) || undefined;
  const post = (url, body, headers) => fetch(url, { method: "POST", keepalive: true, headers, body: JSON.stringify(body) });

  function write(ids, days) {
    const domain = options.domain ? `; domain=${options.domain}` : "";
    document.cookie = `wp_click=${ids}; path=/; max-age=${days * 86400}; samesite=lax${domain}`;
  }

  function consent(given = true) {
    allowed = given;
    // The first click and the latest, with nothing between them.
    if (!given) write("", 0);
    else if (arrived && !stored().includes(arrived)) write(stored().slice(0, 64) + arrived, 90);
    if (window.Shopify && (!given || stored()))
      post("/cart/update.js", { attributes: { wp_click: stored() } }, { "Content-Type": "application/json" });
  }

  async function lead({ customerId, eventId }) {
    if (!clickId()) return false;
    const body = { key: options.key, clickId: clickId(), customerId: `${customerId ?? ""}`, eventId: eventId?.toString() };
    const reply = await post(new URL("/conversions/leads", src), body);
    if (!reply.ok) throw new Error((await reply.json()).detail);
    return true;
  }

  addEventListener("click", ({ target }) => {
    const link = target.closest?.('a[href^="https://buy.stripe.com/"]');
    if (link && clickId() && !link.search.includes("client_reference_id="))
      link.search += `${link.search && "&"}client_reference_id=${clickId()}`;
  }, true);

  if (allowed) consent();
  window.waypost = { clickId, consent, lead };
})();
