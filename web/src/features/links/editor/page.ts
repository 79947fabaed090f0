import { randomId } from "@mantine/hooks";
import type { EditableLink } from "./operations";

export const newButton = ({ label, url } = { label: "", url: "" }) => ({ key: randomId(), label, url });

const noContact = { name: "", organisation: "", role: "", phone: "", email: "", address: "" };

export const noPage = {
  shown: false,
  title: "",
  text: "",
  picture: "",
  buttons: [] as ReturnType<typeof newButton>[],
  hasContact: false,
  contact: noContact,
};

export function pageValues(page: EditableLink["page"]): typeof noPage {
  if (!page) return noPage;
  const { buttons, contact } = page;
  return {
    ...page,
    shown: true,
    buttons: buttons.map(newButton),
    hasContact: !!contact,
    contact: contact ?? noContact,
  };
}

export function pageInput({ shown, buttons, hasContact, contact, ...texts }: typeof noPage) {
  return { ...texts, buttons: buttons.map(({ key, ...button }) => button), contact: hasContact ? contact : null };
}
