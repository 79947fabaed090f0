import { PasswordInput, type PasswordInputProps, TextInput, type TextInputProps } from "@mantine/core";

export function EmailField(props: TextInputProps) {
  return <TextInput label="Email" type="email" autoComplete="email" {...props} />;
}

export function CurrentPasswordField(props: PasswordInputProps) {
  return <PasswordInput label="Password" autoComplete="current-password" aria-invalid={!!props.error} {...props} />;
}

export function NewPasswordField(props: PasswordInputProps) {
  return (
    <PasswordInput
      label="New password"
      description="At least 10 characters."
      autoComplete="new-password"
      aria-invalid={!!props.error}
      {...props}
    />
  );
}

export function CodeField(props: TextInputProps) {
  return <TextInput label="Code" autoComplete="one-time-code" autoCapitalize="none" spellCheck={false} {...props} />;
}
