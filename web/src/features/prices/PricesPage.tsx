import { TextInput } from "@mantine/core";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { usePagedQuery } from "@/api/queries";
import { formatAmount } from "@/components/amounts";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { MoneyField } from "@/components/Money";
import { Status } from "@/components/Notice";
import { numberReader } from "@/components/numbers";
import { Page, Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { ButtonLink } from "@/components/RouterLinks";
import { Row, Rows, ShowMore } from "@/components/Rows";
import { Time } from "@/components/Time";
import { TimeField } from "@/components/TimeField";
import { refuseHalfTyped, toInstant } from "@/components/times";
import { useCurrency, usePriceList } from "./list";
import { PriceListForm } from "./PriceListForm";

const PromoCodes = graphql(`
  query PromoCodes($after: Cursor) {
    promoCodes(first: 20, after: $after) {
      nodes { id code amount { amount currency } maxUses uses expiresAt }
      pageInfo { hasNextPage endCursor }
    }
  }
`);
const PromoCodeCreate = graphql(
  `
  mutation PromoCodeCreate($input: PromoCodeInput!) {
    promoCodeCreate(input: $input) { userErrors { ...Problem } }
  }
`,
  [Problem],
);
const PromoCodeEnd = graphql(
  `mutation PromoCodeEnd($id: ID!) { promoCodeEnd(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export default function PricesPage() {
  const list = usePriceList();
  const query = usePagedQuery(PromoCodes, {}, (page) => page.promoCodes.pageInfo);
  const codes = query.data?.pages.flatMap((page) => page.promoCodes.nodes) ?? [];
  const preview = (
    <ButtonLink to="/pricing" variant="default">
      See the public page
    </ButtonLink>
  );
  return (
    <Page
      title="Prices"
      description="A change holds from the next link. It never stops an existing one."
      actions={preview}
    >
      <QueryState query={query}>
        {() => (
          <>
            <PriceListForm list={list} />
            <Section title="Promo codes" description="Each adds an amount to a wallet, once." actions={<NewCode />}>
              {codes.length > 0 && (
                <Rows label="Promo codes">
                  {codes.map(({ id, code, amount, uses, maxUses, expiresAt }) => (
                    <Row
                      key={id}
                      title={code}
                      detail={
                        <>
                          {formatAmount(amount)} · used {uses.toLocaleString()} of {maxUses.toLocaleString()} times
                          {expiresAt && (
                            <>
                              {" "}
                              · until <Time value={expiresAt} precise />
                            </>
                          )}
                        </>
                      }
                    >
                      {uses >= maxUses || (expiresAt && new Date(expiresAt) <= new Date()) ? (
                        <Status tone="plain">Ended</Status>
                      ) : (
                        <ConfirmButton
                          label="End"
                          title={`End ${code}?`}
                          button={{ size: "xs" }}
                          submit={async () => (await send(PromoCodeEnd, { id })).promoCodeEnd}
                        >
                          Nobody else can use it. What it has given stays.
                        </ConfirmButton>
                      )}
                    </Row>
                  ))}
                </Rows>
              )}
              <ShowMore query={query} />
            </Section>
          </>
        )}
      </QueryState>
    </Page>
  );
}

function NewCode() {
  const { currency } = useCurrency();
  const blank = { code: "", amount: "", maxUses: "100", expiresAt: "" };
  async function create({ code, expiresAt, ...typed }: typeof blank) {
    const { amount, whole, userErrors } = numberReader(currency);
    const numbers = { amount: amount("amount", typed.amount), maxUses: whole("maxUses", typed.maxUses) };
    const refusal = userErrors.length > 0 ? { userErrors } : refuseHalfTyped({ expiresAt });
    return (
      refusal ??
      (await send(PromoCodeCreate, { input: { code, ...numbers, expiresAt: toInstant(expiresAt, "end") } }))
        .promoCodeCreate
    );
  }
  return (
    <DialogButton label="New code" title="New promo code">
      {(close) => (
        <DialogForm initialValues={blank} submit={create} action="Create" done="Code created" close={close}>
          {(form) => (
            <>
              <TextInput label="Code" placeholder="LAUNCH-25" data-autofocus {...form.field("code")} />
              <MoneyField label="Amount" currency={currency} {...form.field("amount")} />
              <TextInput label="Most uses" inputMode="numeric" {...form.field("maxUses")} />
              <TimeField label="Expires" description="Empty means never." {...form.field("expiresAt")} />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
