import { Checkbox, ColorSwatch, Text, TextInput } from "@mantine/core";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { QrStyleDelete, QrStyleSave, QrStyles, type SavedStyle } from "./operations";
import { plainStyle, StyleFields, styleOf } from "./StyleFields";

export function Styles({ canChange }: { canChange: boolean }) {
  const send = useSend();
  const query = useGraphQuery(QrStyles, {});
  const isFirst = query.data?.tenant.qrStyles.length === 0;
  return (
    <Section
      title="Styles"
      actions={canChange && <EditStyle saved={{ ...plainStyle, name: "", isDefault: isFirst }} />}
    >
      <QueryState query={query}>
        {({ tenant: { qrStyles } }) =>
          qrStyles.length === 0 ? (
            <Text c="dimmed">Save your colours, logo and caption here, or from any link’s QR code.</Text>
          ) : (
            <Rows label="Styles">
              {qrStyles.map((saved) => {
                const { name, isDefault, logo, frame, caption, foreground } = saved;
                const detail = [isDefault && "Default", logo && "Logo", frame && "Frame", caption];
                return (
                  <Row
                    key={name}
                    icon={<ColorSwatch color={foreground} size={16} />}
                    title={name}
                    detail={detail.filter(Boolean).join(" · ")}
                  >
                    {canChange && <EditStyle saved={saved} />}
                    {canChange && (
                      <ConfirmButton
                        label="Delete"
                        title={`Delete ${name}?`}
                        button={{ size: "xs", "aria-label": `Delete ${name}` }}
                        submit={async () => (await send(QrStyleDelete, { name })).qrStyleDelete}
                        done="Style deleted"
                      >
                        Codes that you have printed keep working.
                      </ConfirmButton>
                    )}
                  </Row>
                );
              })}
            </Rows>
          )
        }
      </QueryState>
    </Section>
  );
}

function EditStyle({ saved }: { saved: SavedStyle }) {
  const send = useSend();
  const { name } = saved;
  return (
    <DialogButton
      label={name ? "Edit" : "New style"}
      title={name || "New style"}
      button={name ? { size: "xs", "aria-label": `Edit ${name}` } : undefined}
    >
      {(close) => (
        <DialogForm
          initialValues={saved}
          action="Save style"
          close={close}
          submit={async (values) =>
            (await send(QrStyleSave, { name: values.name, isDefault: values.isDefault, style: styleOf(values) }))
              .qrStyleSave
          }
          done="Style saved"
        >
          {(form) => (
            <>
              {!name && <TextInput label="Name" data-autofocus {...form.field("name")} />}
              <StyleFields style={form.fields.values} onChange={form.fields.setValues} />
              <Checkbox label="Use by default" {...form.field("isDefault", { type: "checkbox" })} />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
