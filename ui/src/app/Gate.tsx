import type { ReactNode } from "react";
import { Logo } from "../components/Logo";
import "./app.css";

/** A screen that stands before the app, with one thing to settle. */
export function Gate({ title, lead, children }: { title: string; lead?: string; children: ReactNode }) {
  return (
    <main className="gate">
      <div className="stack">
        <header>
          <Logo size={56} />
          <h1>{title}</h1>
          {lead && <p className="muted">{lead}</p>}
        </header>
        {children}
      </div>
    </main>
  );
}
