import { ArrowLeft } from "lucide-react";
import { navigate } from "../app/navigation";
import { AskAgain } from "../cloud/AskAgain";
import { Groups } from "../cloud/Groups";
import { ResourceTable } from "../cloud/ResourceTable";
import { Summary } from "../cloud/Summary";
import { Tag } from "../components/Badges";
import { Button } from "../components/Button";
import { Loaded } from "../components/Notice";
import { Page, Section } from "../components/Page";
import { useIsUnbilled } from "../create/providers";
import { useReply } from "../ipc";
import { FoundButton } from "./FoundButton";
import { useSurvey } from "./survey";

/** A cluster of an account's survey, whether or not it is on the fleet. */
export function FoundPage({ account, id }: { account: string; id: string }) {
  const found = useSurvey(account).data?.clusters.find((each) => each.id === id);
  const query = useReply("account_view", { name: account, found: id }, { costly: true });
  const isUnbilled = useIsUnbilled(account);
  const back = () => navigate({ screen: "accounts", name: account });
  return (
    <Page
      title={found?.name ?? id}
      icon={<Button variant="ghost" icon={ArrowLeft} aria-label={`Back to ${account}`} onClick={back} />}
      beside={found && <Tag>{found.tool}</Tag>}
      actions={found && <FoundButton account={account} found={found} />}
    >
      <div className="page-body">
        <Section title="Account" note={account} actions={<AskAgain queries={[query]} />}>
          <Loaded query={query} waiting="Asking the cloud…">
            {(view) => <Summary view={view} isUnbilled={isUnbilled} />}
          </Loaded>
        </Section>
        {query.isSuccess && (
          <>
            <Section title="Instance groups">
              <Groups groups={query.data.groups} />
            </Section>
            <Section title="Resources">
              <ResourceTable
                label="Cloud resources"
                resources={query.data.resources}
                isUnbilled={isUnbilled}
              />
            </Section>
          </>
        )}
      </div>
    </Page>
  );
}
