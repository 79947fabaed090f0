import { Button, type ButtonProps, Stack } from "@mantine/core";
import { useForm } from "@mantine/form";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Notice } from "./Notice";
import { announce, type Payload, type UserError } from "./useAction";

export type ActionFormOptions<Values, Result> = {
  /** Name each value as the input's field is named, so that an error finds its place. */
  initialValues: Values;
  /** `pressed` is the `value` of the button that sent the form. */
  submit: (values: Values, pressed?: string) => Promise<Result>;
  onSuccess?: (result: Result, values: Values) => unknown;
  /** Announced on success. */
  done?: string;
};

const isNested = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** The field for an error's path: `rules.2.url` for `input.rules.2.url`, but `tags` for `input.tags.2`. */
function placeOf(path: string[], values: Record<string, unknown>) {
  const start = path.findIndex((part) => isNested(values[part]));
  if (start < 0) return path.findLast((part) => part in values);
  const place: string[] = [];
  let value: unknown = values;
  for (const part of path.slice(start)) {
    if (!isNested(value) || !(part in value) || (Array.isArray(value) && !isNested(value[part]))) break;
    place.push(part);
    value = value[part];
  }
  return place.join(".");
}

/** A form that sends one mutation, and puts each of its `userErrors` by the field at fault. */
export function useActionForm<Values extends Record<string, unknown>, Result extends Payload>(
  options: ActionFormOptions<Values, Result>,
) {
  const fields = useForm<Values>({ initialValues: options.initialValues });
  const [problem, setProblem] = useState<string>();

  function show(errors: UserError[]) {
    for (const { field, message } of errors.toReversed()) {
      const name = placeOf(field ?? [], fields.getValues());
      if (!name) {
        setProblem(message);
        continue;
      }
      fields.setFieldError(name, message);
      fields.getInputNode(name)?.focus();
    }
  }

  const mutation = useMutation({
    mutationFn: ({ values, pressed }: { values: Values; pressed?: string }) => options.submit(values, pressed),
    onMutate: () => setProblem(undefined),
    onError: (error) => setProblem(error.message),
    onSuccess: async (result, { values }) => {
      if (result.userErrors.length > 0) return show(result.userErrors);
      await options.onSuccess?.(result, values);
      if (options.done) announce(options.done);
    },
  });

  const onSubmit = fields.onSubmit((values, event) => {
    const button = (event?.nativeEvent as SubmitEvent | undefined)?.submitter;
    if (!mutation.isPending) mutation.mutate({ values, pressed: button?.getAttribute("value") ?? undefined });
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
