import { TextField } from "./Field";

type Props = { name: string; value: string; onChange: (typed: string) => void };

/** Stands before whatever cannot be undone. */
export function TypedName({ name, value, onChange }: Props) {
  return (
    <TextField
      label="Type the cluster's name to confirm"
      help={
        <>
          This cannot be undone. Its name is <code>{name}</code>.
        </>
      }
      value={value}
      onChange={onChange}
    />
  );
}
