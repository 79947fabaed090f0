import { Button, type ButtonProps, Stack } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Notice } from "./Notice";
import { announce, type Payload, type UserError } from "./useAction";

export type ActionFormOptions<Values, Result> = {
  /** Name each value as the input's field is named, so that an error finds its place. */
  initialValues: Values;
  submit: (values: Values) => Promise<Result>;
  onSuccess?: (result: Result, values: Values) => unknown;
  /** Announced on success. */
  done?: string;
};

/** A form that sends one mutation, and puts each of its `userErrors` by the field at fault. */
export function useActionForm<Values extends Record<string, unknown>, Result extends Payload>(
  options: ActionFormOptions<Values, Result>,
) {
  const fields = useForm<Values>({ initialValues: options.initialValues });
  const [problem, setProblem] = useState<string>();

  function show(errors: UserError[]) {
    for (const { field, message } of errors.toReversed()) {
      const name = field?.findLast((part) => part in options.initialValues);
      if (!name) {
        setProblem(message);
        continue;
      }
      fields.setFieldError(name, message);
      fields.getInputNode(name)?.focus();
    }
  }

  const mutation = useMutation({
    mutationFn: options.submit,
    onMutate: () => setProblem(undefined),
    onError: (error) => setProblem(error.message),
    onSuccess: async (result, values) => {
      if (result.userErrors.length > 0) return show(result.userErrors);
      await options.onSuccess?.(result, values);
      if (options.done) announce(options.done);
    },
  });

  const onSubmit = fields.onSubmit((values) => {
    if (!mutation.isPending) mutation.mutate(values);
  });
  return { fields, field: fields.getInputProps, problem, pending: mutation.isPending, onSubmit };
}

export type ActionForm<Values extends Record<string, unknown>> = ReturnType<typeof useActionForm<Values, Payload>>;

type FormState = Pick<ActionForm<Record<string, unknown>>, "problem" | "pending" | "onSubmit">;

export function Form({ form, children }: { form: FormState; children: ReactNode }) {
  return (
    <form onSubmit={form.onSubmit} noValidate>
      <Stack>
        {form.problem && <Notice tone="bad">{form.problem}</Notice>}
        {children}
      </Stack>
    </form>
  );
}

export function Submit({ form, ...props }: ButtonProps & { form: FormState }) {
  return <Button type="submit" loading={form.pending} {...props} />;
}
