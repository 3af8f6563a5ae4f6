import type { ReactNode } from "react";
import { Button } from "../components/Button";
import { Radios } from "../components/Choices";
import { Form } from "../components/Field";
import { ErrorNotice, Notice } from "../components/Notice";
import { Page, Section } from "../components/Page";
import { StepBody } from "../components/StepBody";
import type { AppError, ProviderInfo } from "../ipc";
import { Steps } from "./Steps";

type Props = {
  providers: ProviderInfo[];
  chosen: ProviderInfo | undefined;
  notice?: ReactNode;
  busy: boolean;
  error: AppError | null;
  onChoose: (id: string) => void;
  onNext: () => void;
};

export function ProviderStep({ providers, chosen, notice, busy, error, onChoose, onNext }: Props) {
  const options = providers.map(({ id, title, summary }) => ({ value: id, label: title, detail: summary }));
  return (
    <Page title="Create a cluster" actions={<Steps at="provider" />}>
      <Form className="step" onSubmit={onNext}>
        <StepBody ready={chosen !== undefined}>
          {notice}
          <div className="medium stack loose providers">
            <Section title="Where should it run?">
              <Radios
                label="Provider"
                look="cards"
                options={options}
                value={chosen?.id ?? null}
                onChange={onChoose}
              />
            </Section>
            {chosen && <Caveats provider={chosen} />}
            <ErrorNotice error={error} />
          </div>
        </StepBody>
        <footer className="page-footer">
          <span className="grow" />
          <Button type="submit" variant="primary" disabled={!chosen} busy={busy}>
            Continue
          </Button>
        </footer>
      </Form>
    </Page>
  );
}

export function Caveats({ provider: { caveats } }: { provider: ProviderInfo }) {
  if (caveats.length === 0) return null;
  return (
    <Notice tone="info" title="Good to know">
      <ul className="bullets">
        {caveats.map((caveat) => (
          <li key={caveat}>{caveat}</li>
        ))}
      </ul>
    </Notice>
  );
}
