import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & {
  variant?: "primary" | "plain" | "danger" | "ghost";
  small?: boolean;
  icon?: LucideIcon;
  /** Ignores clicks but, unlike `disabled`, keeps the focus. */
  busy?: boolean;
};

export function Button({ variant = "plain", small, icon: Icon, busy, children, onClick, ...rest }: Props) {
  return (
    <button
      type="button"
      title={rest["aria-label"]}
      {...rest}
      className={`button ${variant}${small ? " small" : ""}${children ? "" : " icon-only"}`}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton(props: ComponentProps<"button">) {
  return <button type="button" className="link" {...props} />;
}

export function Spinner() {
  return <LoaderCircle className="spin" />;
}
