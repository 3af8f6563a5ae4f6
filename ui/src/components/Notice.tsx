import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { AppError } from "../ipc";
import { splitList } from "../lib/listed";
import { Button, Spinner } from "./Button";

const ICONS = { info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

type Props = {
  tone: keyof typeof ICONS;
  icon?: LucideIcon;
  title: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
};

export function Notice({ tone, icon: Icon = ICONS[tone], title, actions, children }: Props) {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div className="notice-text">
        <div className="strong">{title}</div>
        {children && <div className="muted">{children}</div>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function ErrorNotice({ error, actions }: { error: AppError | null | undefined; actions?: ReactNode }) {
  if (!error) return null;
  const [lead, items] = splitList(error.message);
  return (
    <Notice tone="bad" title={lead} actions={actions}>
      {items.length > 0 && (
        <ul className="bullets error-items">
          {[...items.entries()].map(([index, item]) => (
            <li key={index}>{item}</li>
          ))}
        </ul>
      )}
      {error.action}
    </Notice>
  );
}

/** For the end of a dialog that may be longer than the window. */
export function DialogError({ error }: { error: AppError | null }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (error) box.current?.scrollIntoView({ block: "nearest" });
  }, [error]);
  return (
    error && (
      <div ref={box} className="dialog-error">
        <ErrorNotice error={error} />
      </div>
    )
  );
}

export function Waiting({ children = "Loading…" }: { children?: ReactNode }) {
  return (
    <p className="waiting" role="status">
      <Spinner />
      {children}
    </p>
  );
}

type LoadedProps<Data> = {
  query: UseQueryResult<Data>;
  waiting?: string;
  children: (data: Data) => ReactNode;
};

/** A query's data, or else why there is none. */
export function Loaded<Data>({ query, waiting, children }: LoadedProps<Data>) {
  if (query.isPending) return <Waiting>{waiting}</Waiting>;
  if (!query.isError) return children(query.data);
  const retry = (
    <Button small busy={query.isFetching} onClick={() => query.refetch()}>
      Try again
    </Button>
  );
  return <ErrorNotice error={query.error} actions={retry} />;
}

type EmptyProps = { icon: LucideIcon; title: string; actions?: ReactNode; children?: ReactNode };

export function Empty({ icon: Icon, title, actions, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <p className="strong">{title}</p>
      {children && <p className="muted">{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}
