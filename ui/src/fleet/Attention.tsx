import { ConcernRow } from "../attention/ConcernRow";
import { follow, foremost } from "../attention/concerns";
import { LinkButton } from "../components/Button";
import { Loaded } from "../components/Notice";
import { Section } from "../components/Page";
import { useReply } from "../ipc";
import { formatNumber } from "../lib/format";

const SHOWN = 3;

export function Attention() {
  const query = useReply("attention_list", {});
  const { concerns = [], mutes = [] } = query.data ?? {};
  // Showing nothing would say that all is well.
  if (query.isError)
    return (
      <Section title="Needs attention">
        <Loaded query={query}>{() => null}</Loaded>
      </Section>
    );
  if (concerns.length === 0) return null;
  const more = concerns.length > SHOWN ? ` ${formatNumber(concerns.length)}` : "";
  return (
    <Section
      title="Needs attention"
      actions={<LinkButton onClick={() => follow(null)}>Show all{more}</LinkButton>}
    >
      <ul className="card divided" aria-label="Needs attention">
        {foremost(concerns, SHOWN).map((concern) => (
          <li key={concern.key}>
            <ConcernRow concern={concern} mutes={mutes} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
