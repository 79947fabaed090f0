import { ColorInput } from "@mantine/core";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Section } from "@/components/Page";
import { PictureField } from "@/components/PictureField";
import { Row, Rows } from "@/components/Rows";
import { optionsOf } from "@/components/text";
import { type Domain, type PageContent, type PageState, useDomainUpdate } from "./operations";
import { PageEditor } from "./PageEditor";

const pages = {
  UNKNOWN: { label: "Unknown link", input: "unknownPage" },
  EXPIRED: { label: "Expired link", input: "expiredPage" },
  DEACTIVATED: { label: "Deactivated link", input: "deactivatedPage" },
} as const;

const blank: PageContent = { title: "", message: "", logo: "", colour: "", buttonLabel: "", buttonUrl: "" };

export function VisitorPages({ domain }: { domain: Domain }) {
  return (
    <Section title="Pages" description="What visitors see when there is no redirect, in their own language.">
      <Rows label="Pages">
        {optionsOf(pages).map(({ value }) => (
          <PageRow key={value} domain={domain} state={value} />
        ))}
        <LookRow domain={domain} />
      </Rows>
    </Section>
  );
}

function LookRow({ domain: { id, logo, colour } }: { domain: Domain }) {
  const update = useDomainUpdate(id);
  return (
    <Row
      title="Logo and colour"
      detail={`${logo || colour ? "Your own" : "The standard ones"}, on every page but a blocked link’s`}
    >
      <DialogButton
        label="Edit"
        title="Logo and colour"
        button={{ size: "xs", "aria-label": "Edit the logo and colour" }}
      >
        {(close) => (
          <DialogForm
            initialValues={{ look: { logo, colour } }}
            submit={update}
            done="Saved"
            action="Save"
            close={close}
          >
            {({ field, fields }) => (
              <>
                <PictureField
                  label="Logo"
                  value={fields.values.look.logo}
                  onChange={(chosen) => fields.setFieldValue("look.logo", chosen)}
                  error={fields.errors["look.logo"]}
                />
                <ColorInput label="Colour" placeholder="#rrggbb" withEyeDropper={false} {...field("look.colour")} />
              </>
            )}
          </DialogForm>
        )}
      </DialogButton>
    </Row>
  );
}

function PageRow({ domain, state }: { domain: Domain; state: PageState }) {
  const update = useDomainUpdate(domain.id);
  const { label, input } = pages[state];
  const name = `the ${label.toLowerCase()} page`;
  const own = domain.pages.find((page) => page.state === state);
  const { state: _, ...content } = own ?? { state, ...blank };
  const details = [
    own ? "Your own page" : "The standard page",
    own?.title,
    state === "UNKNOWN" && domain.fallbackUrl && "Unknown codes go to the fallback instead",
  ];
  return (
    <Row title={label} detail={details.filter(Boolean).join(" · ")}>
      {own && (
        <ConfirmButton
          label="Reset"
          title={`Reset ${name}?`}
          button={{ size: "xs", "aria-label": `Reset ${name}` }}
          submit={() => update({ [input]: blank })}
          done="Page reset"
        >
          Your words, logo and button are erased, and visitors see the standard page.
        </ConfirmButton>
      )}
      <DialogButton
        label="Edit"
        title={`${label} page`}
        size="60rem"
        button={{ size: "xs", "aria-label": `Edit ${name}` }}
      >
        {(close) => (
          <DialogForm
            initialValues={content}
            submit={(page) => update({ [input]: page })}
            done="Page saved"
            action="Save page"
            close={close}
          >
            {(form) => <PageEditor form={form} state={state} />}
          </DialogForm>
        )}
      </DialogButton>
    </Row>
  );
}
