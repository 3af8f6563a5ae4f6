import { Check, Tags } from "lucide-react";
import { Popover } from "radix-ui";
import { useState } from "react";
import { Button } from "../components/Button";
import { PickList } from "../components/PickList";
import { useReply } from "../ipc";

const SHOWN = 100;
const NO_LABELS = "No cluster has labels yet. Add them in a cluster's settings.";

type Props = { chosen: string[]; onChange: (chosen: string[]) => void };

export function LabelFilter({ chosen, onChange }: Props) {
  const [open, setOpen] = useState(false);
  const [text, setText] = useState("");
  const { data: inUse = [], error, isPending } = useReply("cluster_labels", {}, { enabled: open });
  const typed = text.trim();
  const matching = inUse.filter((term) => term.toLowerCase().includes(typed.toLowerCase())).slice(0, SHOWN);
  const terms = typed && !matching.includes(typed) ? [...matching, typed] : matching;

  function toggle(term: string) {
    onChange(chosen.includes(term) ? chosen.filter((other) => other !== term) : [...chosen, term]);
    setText("");
    setOpen(false);
  }

  const picks = terms.map((term) => ({
    key: term,
    run: () => toggle(term),
    content: (
      <>
        <span className="grow clip" title={term}>
          {inUse.includes(term) ? term : `Filter by “${term}”`}
        </span>
        {chosen.includes(term) && <Check />}
      </>
    ),
  }));
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button icon={Tags}>Labels</Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className="popover" align="start" sideOffset={6} aria-label="Filter by label">
          <PickList
            label="key=value, key!=value or key"
            text={text}
            onText={setText}
            picks={picks}
            empty={error?.message ?? (isPending ? "Reading the labels…" : NO_LABELS)}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
