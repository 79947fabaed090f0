import { Button, type ButtonProps, Stack } from "@mantine/core";
import { type FormErrors, useForm } from "@mantine/form";
import { useMutation } from "@tanstack/react-query";
import { createContext, type ReactNode, type RefObject, use, useEffect, useRef, useState } from "react";
import { Notice } from "./Notice";
import { announce, type Payload, type UserError } from "./useAction";

export type ActionFormOptions<Values, Result> = {
  /** Name each value as the input's field is named, so that an error finds its place. */
  initialValues: Values;
  /** `pressed` is the `value` of the button that sent the form. */
  submit: (values: Values, pressed?: string) => Promise<Result>;
  onSuccess?: (result: Result, values: Values) => unknown;
  /** Announced on success. */
  done?: string | ((result: Result) => string | null | undefined);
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
      const done = typeof options.done === "function" ? options.done(result) : options.done;
      if (done) announce(done);
    },
  });

  const onSubmit = fields.onSubmit((values, event) => {
    const button = (event?.nativeEvent as SubmitEvent | undefined)?.submitter;
    if (!mutation.isPending) mutation.mutate({ values, pressed: button?.getAttribute("value") ?? undefined });
  });
  return { fields, field: fields.getInputProps, problem, pending: mutation.isPending, onSubmit };
}

export type ActionForm<Values extends Record<string, unknown>> = ReturnType<typeof useActionForm<Values, Payload>>;

type FormState = Pick<ActionForm<Record<string, unknown>>, "problem" | "pending" | "onSubmit"> & {
  fields: { errors: FormErrors; isDirty: () => boolean };
};

export type FormActivity = "pending" | "edited" | undefined;

/** Tells whatever holds a form, such as a dialog, that it is being sent or has been typed in. */
export const OnActivity = createContext<(activity: FormActivity) => void>(() => {});

export function Form({ form, children }: { form: FormState; children: ReactNode }) {
  const element = useRef<HTMLFormElement>(null);
  const undrawn = useUndrawnError(element, form.fields.errors);
  const problem = form.problem ?? undrawn;
  const onActivity = use(OnActivity);
  const edited = form.fields.isDirty() ? "edited" : undefined;
  const activity = form.pending ? "pending" : edited;
  useEffect(() => {
    onActivity(activity);
    return () => onActivity(undefined);
  }, [onActivity, activity]);
  return (
    <form ref={element} onSubmit={form.onSubmit} noValidate>
      <Stack>
        {problem && (
          <div key={problem} ref={reveal}>
            <Notice tone="bad">{problem}</Notice>
          </div>
        )}
        {children}
      </Stack>
    </form>
  );
}

function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "center" });
}

/** An error whose field the form does not draw, which must still be seen. */
function useUndrawnError(element: RefObject<HTMLFormElement | null>, errors: FormErrors) {
  const [undrawn, setUndrawn] = useState<string>();
  useEffect(() => {
    setUndrawn(undefined);
    const messages = Object.values(errors).filter((message) => typeof message === "string");
    // A closed section takes a moment to open for its error.
    const timer = setTimeout(
      () => setUndrawn(messages.find((message) => !element.current?.textContent?.includes(message))),
      150,
    );
    return () => clearTimeout(timer);
  }, [element, errors]);
  return undrawn;
}

export function Submit({ form, ...props }: ButtonProps & { form: FormState }) {
  return <Button type="submit" loading={form.pending} {...props} />;
}
