import { ConcernRow } from "../attention/ConcernRow";
import { follow, foremost } from "../attention/concerns";
import { LinkButton } from "../components/Button";
import { Section } from "../components/Page";
import { useReply } from "../ipc";
import { formatNumber } from "../lib/format";

const SHOWN = 3;

export function Attention() {
  const { concerns = [], mutes = [] } = useReply("attention_list", {}).data ?? {};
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
