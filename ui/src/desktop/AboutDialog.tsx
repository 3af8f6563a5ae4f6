import { Dialog } from "../components/Dialog";
import { Logo } from "../components/Logo";
import { Loaded } from "../components/Notice";
import { Fact } from "../components/Page";
import { useReply } from "../ipc";

export function AboutDialog({ onClose }: { onClose: () => void }) {
  const info = useReply("app_info", {});
  return (
    <Dialog title="About Keelyard" dismiss="Done" onClose={onClose}>
      <div className="about">
        <Logo size={48} />
        <p>
          Connects, creates and watches Kubernetes clusters. It has no server, no sign-up and no telemetry.
        </p>
      </div>
      <Loaded query={info}>
        {({ version, dataFolder }) => (
          <dl className="card facts single selectable">
            <Fact title="Version">{version}</Fact>
            <Fact title="Licence">Apache-2.0</Fact>
            <Fact title="Data folder">
              <span className="breaks">{dataFolder}</span>
            </Fact>
          </dl>
        )}
      </Loaded>
    </Dialog>
  );
}
