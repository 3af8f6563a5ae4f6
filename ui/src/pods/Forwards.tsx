import { ArrowLeftRight, CircleCheck, ExternalLink, TriangleAlert } from "lucide-react";
import { navigate, showObject } from "../app/navigation";
import { type Look, State } from "../components/Badges";
import { Button, LinkButton } from "../components/Button";
import { CopyButton } from "../components/Code";
import { Empty, Loaded } from "../components/Notice";
import { Page } from "../components/Page";
import { toastError } from "../components/Toasts";
import { type Forward, useCommand, useReply } from "../ipc";
import { addressOf, openInBrowser } from "./forward";
import "./pods.css";

const LISTENING: Look = { word: "Listening", icon: CircleCheck, tone: "good" };
const FAILING: Look = { word: "Last connection failed", icon: TriangleAlert, tone: "warn" };

export function Forwards() {
  const forwards = useReply("forward_list", {});
  const browse = <Button onClick={() => navigate({ screen: "resources" })}>Browse resources</Button>;
  return (
    <Page title="Port forwards">
      <div className="page-body">
        <Loaded query={forwards}>
          {(list) =>
            list.length === 0 ? (
              <Empty icon={ArrowLeftRight} title="No port is forwarded" actions={browse}>
                Open a pod, a workload or a Service, and forward one of its ports to this computer.
              </Empty>
            ) : (
              <ul className="card divided" aria-label="Forwards">
                {list.map((forward) => (
                  <ForwardRow key={forward.id} forward={forward} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

function ForwardRow({ forward }: { forward: Forward }) {
  const { id, object, pod, problem } = forward;
  const stop = useCommand("forward_stop", { onError: toastError });
  const address = addressOf(forward);
  const place = [forward.clusterName, object.namespace, pod ? `pod ${pod}` : "no pod now"];
  return (
    <li className="forward">
      <div>
        <div className="row tight">
          <code className="strong">{address}</code>
          <CopyButton text={address} label={`Copy ${address}`} />
        </div>
        <State look={problem ? FAILING : LISTENING} />
      </div>
      <div>
        <LinkButton title={object.name} onClick={() => showObject(object)}>
          {object.plural}/{object.name}:{forward.port}
        </LinkButton>
        <div className="sub breaks selectable">{place.filter(Boolean).join(" · ")}</div>
      </div>
      <div className="row">
        <Button small icon={ExternalLink} onClick={() => openInBrowser(forward).catch(toastError)}>
          Open in browser
        </Button>
        <Button small busy={stop.isPending} onClick={() => stop.mutate({ id })}>
          Stop
        </Button>
      </div>
      {problem && (
        <p className="forward-problem breaks selectable" role="status">
          {problem.message} <span className="muted">{problem.action}</span>
        </p>
      )}
    </li>
  );
}
