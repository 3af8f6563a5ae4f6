import { Plug, Plus, SearchX, X } from "lucide-react";
import { useState } from "react";
import { navigate } from "../app/navigation";
import { Button } from "../components/Button";
import { type Option, SearchInput, Select } from "../components/Choices";
import { Empty, ErrorNotice } from "../components/Notice";
import { Page } from "../components/Page";
import { Table } from "../components/Table";
import { ALL_CLUSTERS, type ClusterOrder, type ClusterQuery } from "../ipc";
import { count, formatNumber } from "../lib/format";
import { Attention } from "./Attention";
import { FleetTotal, useFleetCost } from "./Cost";
import { COLUMNS, COLUMNS_WITH_COST, FleetRow } from "./FleetRow";
import { Forgotten } from "./Forgotten";
import { LabelFilter } from "./LabelFilter";
import { useClusterPages } from "./useClusterPages";
import "./fleet.css";

const ORDERS: Option<ClusterOrder>[] = [
  { value: "newest", label: "Newest first" },
  { value: "name", label: "By name" },
  { value: "health", label: "Worst first" },
];

// The filters outlive the screen, so that a look at one cluster does not lose them.
let lastQuery = ALL_CLUSTERS;

export function Fleet({ total }: { total: number }) {
  const [query, setQuery] = useState(lastQuery);
  const pages = useClusterPages(query);
  const cost = useFleetCost();
  const withCost = Boolean(cost?.clusters);
  const filtered = query.text.trim() !== "" || query.labels.length > 0;

  function change(part: Partial<ClusterQuery>) {
    lastQuery = { ...query, ...part };
    setQuery(lastQuery);
  }

  const shown = filtered && pages.total !== undefined ? `${formatNumber(pages.total)} of ` : "";
  const clear = <Button onClick={() => change({ text: "", labels: [] })}>Clear filters</Button>;
  return (
    <Page
      title="Fleet"
      beside={
        <>
          <span className="muted" role="status">
            {shown + count(total, "cluster")}
          </span>
          {cost && <FleetTotal cost={cost} />}
        </>
      }
      actions={
        <>
          <Button icon={Plus} onClick={() => navigate({ screen: "create" })}>
            Create
          </Button>
          <Button variant="primary" icon={Plug} onClick={() => navigate({ screen: "connect" })}>
            Connect
          </Button>
        </>
      }
    >
      <div className="page-body fill">
        <Attention />
        <div className="row wrap">
          <SearchInput label="Search clusters" value={query.text} onChange={(text) => change({ text })} />
          <LabelFilter chosen={query.labels} onChange={(labels) => change({ labels })} />
          {query.labels.map((term) => (
            <Chip
              key={term}
              text={term}
              onRemove={() => change({ labels: query.labels.filter((other) => other !== term) })}
            />
          ))}
          <div className="push">
            <Select
              aria-label="Sort"
              options={ORDERS}
              value={query.order}
              onChange={(order) => change({ order })}
            />
          </div>
        </div>
        <ErrorNotice error={pages.error} />
        {pages.total === 0 && (
          <div className="card">
            <Empty icon={SearchX} title="No cluster matches" actions={clear} />
          </div>
        )}
        {Boolean(pages.total) && (
          <Table
            key={JSON.stringify(query)}
            label="Clusters"
            columns={withCost ? COLUMNS_WITH_COST : COLUMNS}
            count={pages.total ?? 0}
            rowHeight={52}
            onRange={pages.onRange}
            row={(index) => <FleetRow cluster={pages.clusterAt(index)} withCost={withCost} />}
          />
        )}
        <Forgotten />
      </div>
    </Page>
  );
}

function Chip({ text, onRemove }: { text: string; onRemove: () => void }) {
  return (
    <button
      type="button"
      className="chip"
      title={text}
      aria-label={`Remove the filter ${text}`}
      onClick={onRemove}
    >
      <span className="clip">{text}</span>
      <X />
    </button>
  );
}
