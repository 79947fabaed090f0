import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useViewer } from "@/api/viewer";
import { DialogForm } from "@/components/Dialog";
import type { ActionFormOptions } from "@/components/Form";
import type { Payload } from "@/components/useAction";
import { CurrentPasswordField } from "@/features/auth/fields";

type Props<Result> = Omit<ActionFormOptions<{ password: string }, Result>, "initialValues"> & {
  action: string;
  danger?: boolean;
  close: () => void;
  notices?: ReactNode;
  children: ReactNode;
};

/** A dialog's form that asks for the current password, if the account has one. */
export function PasswordGate<Result extends Payload>({ children, notices, ...props }: Props<Result>) {
  const { hasPassword } = useViewer();
  return (
    <DialogForm initialValues={{ password: "" }} {...props}>
      {(form) => (
        <>
          <Text>{children}</Text>
          {notices}
          {hasPassword && <CurrentPasswordField data-autofocus {...form.field("password")} />}
        </>
      )}
    </DialogForm>
  );
}
