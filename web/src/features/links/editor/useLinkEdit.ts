import { useEffect, useState } from "react";
import { useSend } from "@/api/client";
import { useActionForm } from "@/components/Form";
import { announce } from "@/components/useAction";
import { type EditableLink, LinkToEdit, LinkUpdate } from "./operations";
import { changesBetween, differ, type LinkValues, refuseUnfinished, valuesOf } from "./values";

/** A saved link's form. It follows `latest` until something is typed, then keeps the version that it began from. */
export function useLinkEdit(latest: EditableLink) {
  const send = useSend();
  const [base, setBase] = useState(latest);
  /** The version that the last attempt to save clashed with. */
  const [theirs, setTheirs] = useState<EditableLink | null>(null);
  const saved = valuesOf(base);

  const form = useActionForm({
    initialValues: saved,
    submit: async (values, pressed) => {
      const refusal = refuseUnfinished(saved, values);
      if (refusal) return refusal;
      const expectedRevision = (pressed === "overwrite" && theirs ? theirs : base).revision;
      const input = { ...changesBetween(saved, values), expectedRevision };
      const { linkUpdate } = await send(LinkUpdate, { id: base.id, input });
      if (!linkUpdate.userErrors.some(({ code }) => code === "EDIT_CONFLICT")) return linkUpdate;
      const { link } = await send(LinkToEdit, { id: base.id });
      setTheirs(link);
      // The conflict has a notice of its own, and is no fault of a field.
      return link ? { link: null, userErrors: [] } : linkUpdate;
    },
    onSuccess: ({ link }, sent): void => {
      if (!link) return;
      const typedSince = Object.entries(form.fields.getValues()).filter(
        ([name, value]) => JSON.stringify(value) !== JSON.stringify(sent[name as keyof LinkValues]),
      );
      load(link, Object.fromEntries(typedSince));
      announce("Link saved");
    },
  });

  function load(link: EditableLink, keeping?: Partial<LinkValues>) {
    setBase(link);
    setTheirs(null);
    form.fields.setValues({ ...valuesOf(link), ...keeping });
  }

  const edited = differ(saved, form.fields.values);
  useEffect(() => {
    if (edited || latest.revision < base.revision) return;
    if (JSON.stringify(latest) !== JSON.stringify(base)) load(latest);
  });

  return { form, saved, edited, theirs, load, since: base.revision };
}
