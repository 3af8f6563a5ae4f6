import { Ago } from "../components/Badges";
import { Price } from "../components/Price";
import { type Column, TableHead } from "../components/Table";
import type { CloudResource } from "../ipc";
import { capitalised, formatNumber, plural } from "../lib/format";
import { formatTotal } from "../lib/money";
import "./cloud.css";

const ABOUT: Column[] = [{ title: "Details" }, { title: "Created", width: "104px" }];
const COLUMNS: Column[] = [
  { title: "Resource", width: "36%" },
  ...ABOUT,
  { title: "A month", width: "134px", numeric: true },
];
const COLUMNS_WITHOUT_COST: Column[] = [{ title: "Resource", width: "48%" }, ...ABOUT];

const byName = (a: CloudResource, b: CloudResource) => a.name.localeCompare(b.name, "en", { numeric: true });

type Props = { resources: CloudResource[]; isUnbilled: boolean };

/** Kind by kind, with the kinds that cost something first. */
export function ResourceTable({ label, resources, isUnbilled }: Props & { label: string }) {
  const kinds = [
    ...new Set([...resources.filter(({ billed }) => billed), ...resources].map(({ kind }) => kind)),
  ];
  return (
    <div className="card table resources">
      <table aria-label={label}>
        <TableHead columns={isUnbilled ? COLUMNS_WITHOUT_COST : COLUMNS} />
        {kinds.map((kind) => (
          <Kind
            key={kind}
            kind={kind}
            isUnbilled={isUnbilled}
            resources={resources.filter((resource) => resource.kind === kind).sort(byName)}
          />
        ))}
      </table>
    </div>
  );
}

function Kind({ kind, resources, isUnbilled }: Props & { kind: string }) {
  const billed = resources.filter((resource) => resource.billed);
  return (
    <tbody>
      <tr className="kind">
        <td colSpan={3}>
          {capitalised(plural(kind))} <span className="faint">{formatNumber(resources.length)}</span>
        </td>
        {!isUnbilled && (
          <td className="numeric">
            {billed.length > 1 && formatTotal(billed.map(({ monthly }) => monthly))}
          </td>
        )}
      </tr>
      {resources.map(({ id, name, detail, createdAt, billed, monthly }) => (
        <tr key={id} className="selectable">
          <td title={`${name}\n${kind} ${id}`}>{name}</td>
          <td className="muted" title={detail}>
            {detail}
          </td>
          <td className="muted">{createdAt && <Ago at={createdAt} />}</td>
          {!isUnbilled && (
            <td className="numeric">
              {billed ? <Price money={monthly} /> : <span className="faint">Free</span>}
            </td>
          )}
        </tr>
      ))}
    </tbody>
  );
}
