import { Cloud } from "lucide-react";
import { useState } from "react";
import { FoundState } from "../accounts/FoundState";
import { describeFound, standing, useSurvey } from "../accounts/survey";
import { AskAgain } from "../cloud/AskAgain";
import { Button } from "../components/Button";
import { Checkbox, toggled } from "../components/Choices";
import { Form } from "../components/Field";
import { Empty, Loaded } from "../components/Notice";
import { Section } from "../components/Page";
import { StepBody } from "../components/StepBody";
import { VirtualList } from "../components/VirtualList";
import type { FoundCluster } from "../ipc";
import { count } from "../lib/format";
import { CloudNames } from "./CloudNames";

type Props = {
  account: string;
  /** The id of a cluster that was chosen elsewhere. */
  initial: string | undefined;
  naming: boolean;
  onNaming: (naming: boolean) => void;
  onBack: () => void;
};

/** From an account to connected clusters: choosing them, then naming them. */
export function CloudSteps({ account, initial, naming, onNaming, onBack }: Props) {
  const query = useSurvey(account);
  const [ticked, setTicked] = useState(new Set(initial ? [initial] : []));
  const free = (query.data?.clusters ?? []).filter(({ entry }) => !entry);
  const chosen = free.filter(({ id }) => ticked.has(id));
  const row = (found: FoundCluster) => (
    <div className="list-row cloud-cluster">
      <Checkbox
        checked={chosen.includes(found)}
        disabled={found.entry !== null}
        onChange={(next) => setTicked(toggled(ticked, found.id, next))}
      >
        <span className="grow">
          <span className="row strong clip">{found.name}</span>
          <span className="sub clip">{found.entry ? standing(found) : describeFound(found)}</span>
        </span>
      </Checkbox>
      <FoundState found={found} />
    </div>
  );

  return (
    <>
      <Form className="step" hidden={naming} onSubmit={() => onNaming(true)}>
        <StepBody className="fill" ready={!naming && !query.isPending}>
          <Section title="Clusters" note={`in ${account}`} actions={<AskAgain queries={[query]} />}>
            <Loaded query={query} waiting="Asking the cloud…">
              {({ clusters }) =>
                clusters.length === 0 ? (
                  <div className="card">
                    <Empty icon={Cloud} title="This account holds no cluster">
                      If you expected one, check the account's project and region.
                    </Empty>
                  </div>
                ) : (
                  <div className="card list">
                    <header className="row">
                      <Checkbox
                        aria-label="Tick all"
                        checked={chosen.length > 0 && chosen.length === free.length}
                        mixed={chosen.length > 0 && chosen.length < free.length}
                        disabled={free.length === 0}
                        onChange={(all) => setTicked(new Set(all ? free.map(({ id }) => id) : []))}
                      >
                        <span className="strong">{count(clusters.length, "cluster")}</span>
                      </Checkbox>
                    </header>
                    <VirtualList label="Clusters found" items={clusters} keyOf={idOf} usualHeight={53}>
                      {row}
                    </VirtualList>
                  </div>
                )
              }
            </Loaded>
          </Section>
        </StepBody>
        <footer className="page-footer">
          <Button onClick={onBack}>Back</Button>
          <span className="muted grow clip">Connecting changes nothing in the account.</span>
          <Button type="submit" variant="primary" disabled={chosen.length === 0}>
            Continue
          </Button>
        </footer>
      </Form>
      <CloudNames account={account} chosen={chosen} shown={naming} onBack={() => onNaming(false)} />
    </>
  );
}

const idOf = ({ id }: FoundCluster) => id;
