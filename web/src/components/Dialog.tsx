import { Button, type ButtonProps, Group, Modal, type ModalProps, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import {
  type ActionForm,
  type ActionFormOptions,
  Form,
  type FormActivity,
  OnActivity,
  Submit,
  useActionForm,
} from "./Form";
import type { Payload } from "./useAction";

/**
 * It stays open while a form in it is being sent, since the answer may be shown only once.
 * Once something is typed, only a button closes it.
 */
export function Dialog({ onClose, children, ...props }: ModalProps) {
  const [activity, setActivity] = useState<FormActivity>();
  const pending = activity === "pending";
  return (
    <Modal
      closeOnClickOutside={false}
      closeOnEscape={!activity}
      closeButtonProps={{ "aria-label": "Close", disabled: pending }}
      onClose={() => pending || onClose()}
      {...props}
    >
      <OnActivity value={setActivity}>{children}</OnActivity>
    </Modal>
  );
}

type DialogButtonProps = {
  label: string;
  title: string;
  /** The dialog's width. */
  size?: string;
  button?: ButtonProps & { "aria-label"?: string };
  /** Mounted afresh each time that the dialog opens. */
  children: (close: () => void) => ReactNode;
};

/** A button, and the dialog that it opens. */
export function DialogButton({ label, title, size, button, children }: DialogButtonProps) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant="default" onClick={open} {...button}>
        {label}
      </Button>
      <Dialog opened={opened} onClose={close} title={title} size={size}>
        {children(close)}
      </Dialog>
    </>
  );
}

type DialogFormProps<Values extends Record<string, unknown>, Result> = ActionFormOptions<Values, Result> & {
  action: string;
  danger?: boolean;
  close: () => void;
  children: (form: ActionForm<Values>) => ReactNode;
};

/** A dialog's form, with its two buttons. It closes on success, unless `onSuccess` has more to do. */
export function DialogForm<Values extends Record<string, unknown>, Result extends Payload>({
  action,
  danger,
  close,
  children,
  ...options
}: DialogFormProps<Values, Result>) {
  const form = useActionForm({ ...options, onSuccess: options.onSuccess ?? close });
  return (
    <Form form={form}>
      {children(form)}
      <Group justify="flex-end" gap="xs" mt="xs">
        <Button variant="default" disabled={form.pending} onClick={close}>
          Cancel
        </Button>
        <Submit form={form} color={danger ? "red" : undefined}>
          {action}
        </Submit>
      </Group>
    </Form>
  );
}

type ConfirmButtonProps = Omit<DialogButtonProps, "children" | "size"> &
  Pick<ActionFormOptions<unknown, Payload>, "submit" | "onSuccess" | "done"> & { children: ReactNode };

/** A button that asks before doing something that cannot be undone. */
export function ConfirmButton({ label, title, button, children, ...options }: ConfirmButtonProps) {
  return (
    <DialogButton label={label} title={title} button={button}>
      {(close) => (
        <DialogForm initialValues={{}} action={label} danger close={close} {...options}>
          {() => <Text>{children}</Text>}
        </DialogForm>
      )}
    </DialogButton>
  );
}
