import { Info, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { navigate, showObject } from "../app/navigation";
import { Ago, type Look, State } from "../components/Badges";
import { LinkButton } from "../components/Button";
import { ErrorNotice, Notice } from "../components/Notice";
import { Fact, Section } from "../components/Page";
import type { ObjectDetails, ObjectEvent } from "../ipc";
import { count, formatNumber } from "../lib/format";
import { conditionLook, containerLook } from "./looks";
import { SecretValue } from "./SecretValue";

const LONG = 160;

export function Details({ details }: { details: ObjectDetails }) {
  const { object, deletingSince, eventsError } = details;
  return (
    <>
      {deletingSince && (
        <Notice tone="warn" title="It is being deleted">
          It goes once its grace period is over and its finalizers have finished.
        </Notice>
      )}
      <Facts details={details} />
      <List title="Values" items={details.secretKeys} keyOf={([name]) => name}>
        {([name, size]) => <SecretValue object={object} name={name} size={size} />}
      </List>
      <List title="Containers" items={details.containers}>
        {(container) => (
          <>
            <div className="row">
              <span className="strong clip selectable">{container.name}</span>
              {container.init && <span className="tag">Init</span>}
              <div className="row push">
                {container.restarts > 0 && (
                  <span className="sub">{count(container.restarts, "restart")}</span>
                )}
                {container.state && <State look={containerLook(container)} />}
              </div>
            </div>
            <p className="sub breaks selectable">{container.image}</p>
          </>
        )}
      </List>
      <List title="Conditions" items={details.conditions}>
        {(condition) => (
          <>
            <div className="row">
              <span className="strong clip selectable" title={condition.kind}>
                {condition.kind}
              </span>
              <State look={conditionLook(condition)} />
              <span className="sub push">{condition.since && <Ago at={condition.since} />}</span>
            </div>
            <p className="sub breaks selectable">
              <Long text={[condition.reason, condition.message].filter(Boolean).join(": ")} />
            </p>
          </>
        )}
      </List>
      <List title="Events" items={details.events}>
        {(event) => <Event event={event} />}
      </List>
      {details.events.length === 0 && details.kind !== "Event" && (
        <Section title="Events">
          {eventsError && eventsError.code !== "forbidden" ? (
            <ErrorNotice error={eventsError} />
          ) : (
            <p className="muted">{eventsError ? "You are not allowed to list them." : "None lately."}</p>
          )}
        </Section>
      )}
      <Pairs title="Labels" pairs={details.labels} />
      <Pairs title="Annotations" pairs={details.annotations} />
    </>
  );
}

function Facts({ details: { object, facts, createdAt, owners, podSelector } }: { details: ObjectDetails }) {
  function showPods(labels: string) {
    const view = { kind: "pods", namespace: object.namespace ?? undefined, labels };
    navigate({ screen: "cluster", id: object.cluster, tab: "resources", view });
  }
  return (
    <dl className="facts single">
      {[...facts.entries()].map(([index, [title, text]]) => (
        <Fact key={index} title={title}>
          <Long text={text} />
        </Fact>
      ))}
      {createdAt && (
        <Fact title="Created">
          <Ago at={createdAt} />
        </Fact>
      )}
      {owners.length > 0 && (
        <Fact title="Owned by">
          <ul className="grow">
            {[...owners.entries()].map(([index, { kind, name, object: owner }]) => (
              <li key={index} className="row tight">
                <span className="muted object-owner">{kind}</span>
                {owner ? (
                  <LinkButton title={name} onClick={() => showObject(owner)}>
                    {name}
                  </LinkButton>
                ) : (
                  name
                )}
              </li>
            ))}
          </ul>
        </Fact>
      )}
      {podSelector && (
        <Fact title="Its pods">
          <LinkButton title={podSelector} onClick={() => showPods(podSelector)}>
            Show its pods
          </LinkButton>
        </Fact>
      )}
    </dl>
  );
}

function Event({ event: { warning, reason, message, count: times, at } }: { event: ObjectEvent }) {
  const look: Look = warning
    ? { word: "Warning", icon: TriangleAlert, tone: "warn" }
    : { word: "Normal", icon: Info, tone: "idle" };
  return (
    <>
      <div className="row tight">
        <State look={look} iconOnly={!warning} />
        <span className="strong clip selectable">{reason}</span>
        <span className="sub push">
          {times > 1 && `${formatNumber(times)} times${at ? " · " : ""}`}
          {at && <Ago at={at} />}
        </span>
      </div>
      <p className="sub breaks selectable">
        <Long text={message} />
      </p>
    </>
  );
}

function Pairs({ title, pairs }: { title: string; pairs: Partial<Record<string, string>> }) {
  return (
    <List title={title} items={Object.entries(pairs)} keyOf={([name]) => name}>
      {([name, value]) => (
        <p className="object-pair breaks selectable">
          <span className="muted">{name}</span> <Long text={value ?? ""} />
        </p>
      )}
    </List>
  );
}

type ListProps<Item> = {
  title: string;
  items: Item[];
  keyOf?: (item: Item) => string;
  children: (item: Item) => ReactNode;
};

function List<Item>({ title, items, keyOf, children }: ListProps<Item>) {
  if (items.length === 0) return null;
  return (
    <Section title={title}>
      <ul className="card divided object-list" aria-label={title}>
        {[...items.entries()].map(([index, item]) => (
          <li key={keyOf?.(item) ?? index}>{children(item)}</li>
        ))}
      </ul>
    </Section>
  );
}

/** An annotation can be a quarter of a megabyte. */
function Long({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  if (text.length <= LONG * 1.5) return <span>{text}</span>;
  return (
    <span>
      {whole ? text : `${text.slice(0, LONG)}…`}{" "}
      <LinkButton aria-expanded={whole} onClick={() => setWhole(!whole)}>
        {whole ? "Show less" : "Show all"}
      </LinkButton>
    </span>
  );
}
