import { AskAgain } from "../cloud/AskAgain";
import { ErrorNotice, Notice } from "../components/Notice";
import { Fact, Section } from "../components/Page";
import { type AccountFact, useReply } from "../ipc";

const useFacts = (name: string) => useReply("account_facts", { name }, { costly: true });

/** What a cloud says about the account itself. Most say nothing. */
export function AccountFacts({ account }: { account: string }) {
  const query = useFacts(account);
  if (!query.data?.length && !query.isError) return null;
  return (
    <Section title="Details" note={`of ${account}`} actions={<AskAgain queries={[query]} />}>
      <div className="stack">
        <ErrorNotice error={query.error} />
        {query.isSuccess && <Facts facts={query.data} />}
      </div>
    </Section>
  );
}

/** For the wizard, whose own checks report an account that cannot be asked. */
export function ChosenAccountFacts({ account }: { account: string }) {
  const { data } = useFacts(account);
  return data?.length ? <Facts facts={data} narrow /> : null;
}

function Facts({ facts, narrow }: { facts: AccountFact[]; narrow?: boolean }) {
  return (
    <>
      {facts.map(
        ({ title, text, problem }) =>
          problem && (
            <Notice key={title} tone="warn" title={`${title}: ${text}`}>
              {problem}
            </Notice>
          ),
      )}
      <dl className={narrow ? "card facts single" : "card facts"}>
        {facts.map(({ title, text }) => (
          <Fact key={title} title={title}>
            {text}
          </Fact>
        ))}
      </dl>
    </>
  );
}
