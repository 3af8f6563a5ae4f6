import { Check } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";

type PageProps = {
  title: string;
  icon?: ReactNode;
  beside?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
};

export function Page({ title, icon, beside, actions, children }: PageProps) {
  return (
    <>
      <header className="page-header">
        {icon}
        <PageTitle>{title}</PageTitle>
        {beside}
        <div className="row push">{actions}</div>
      </header>
      {children}
    </>
  );
}

/** Takes the focus if the last screen took it away, so that Tab goes on from here. */
export function PageTitle({ children }: { children: string }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);
  return (
    <h1 ref={heading} tabIndex={-1} className="clip" title={children}>
      {children}
    </h1>
  );
}

type SectionProps = { title: string; note?: ReactNode; actions?: ReactNode; children: ReactNode };

export function Section({ title, note, actions, children }: SectionProps) {
  return (
    <section className="section">
      <header className="row">
        <h2>{title}</h2>
        {note && <span className="muted clip">{note}</span>}
        <div className="row push">{actions}</div>
      </header>
      {children}
    </section>
  );
}

/** A line in a card: what can be done, and the buttons that do it. */
export function Setting({
  title,
  actions,
  children,
}: {
  title: string;
  actions: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="setting">
      <div className="grow">
        <div className="strong">{title}</div>
        <div className="muted">{children}</div>
      </div>
      <div className="row">{actions}</div>
    </div>
  );
}

export function Fact({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div>
      <dt>{title}</dt>
      <dd>{children}</dd>
    </div>
  );
}

export function Stepper({ steps, current }: { steps: string[]; current: number }) {
  return (
    <ol className="stepper" aria-label="Steps">
      {steps.map((step, index) => (
        <li key={step} aria-current={index === current ? "step" : undefined}>
          <span className="stepper-mark">{index < current ? <Check /> : index + 1}</span>
          <span className="stepper-title">{step}</span>
        </li>
      ))}
    </ol>
  );
}
