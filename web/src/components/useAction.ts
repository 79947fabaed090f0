import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";

export type UserError = { code: string; field: string[] | null; message: string };
export type Payload = { userErrors: UserError[] };

export function announce(message: string) {
  notifications.clean();
  notifications.show({ message, role: "status", autoClose: 3000 + 50 * message.length });
}

/** A change that needs no form, such as a button's. Its outcome is told in a notification. */
export function useAction<Input = void>(run: (input: Input) => Promise<Payload>, done: string) {
  const complain = (message: string) => notifications.show({ message, color: "red", autoClose: 8000 });
  return useMutation({
    mutationFn: run,
    onSuccess: ({ userErrors: [problem] }) => (problem ? complain(problem.message) : announce(done)),
    onError: (error) => complain(error.message),
  });
}

/** The payload for a value that is refused before it is sent. */
export function refuse(field: string, message: string): Payload {
  return { userErrors: [{ code: "INVALID_INPUT", field: field.split("."), message }] };
}
