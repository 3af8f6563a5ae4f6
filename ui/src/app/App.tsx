import { Info } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "../components/Button";
import { ErrorNotice, Waiting } from "../components/Notice";
import { Toasts } from "../components/Toasts";
import { Desktop } from "../desktop/Desktop";
import { DiagnosticsButton } from "../desktop/Help";
import { Interrupted } from "../desktop/Interrupted";
import { type AppError, asAppError, useReply, useSync } from "../ipc";
import { VaultGate } from "../vault/VaultGate";
import { Gate } from "./Gate";
import { Shell } from "./Shell";

export function App() {
  return (
    <>
      <CrashBoundary>
        <StartUp />
      </CrashBoundary>
      <Desktop />
      <Toasts />
    </>
  );
}

function StartUp() {
  // All at once. A subscription begins by outdating every reply, so no change falls between the two.
  const sync = useSync();
  const info = useReply("app_info", {});
  const vault = useReply("vault_status", {});
  const error = sync.error ?? info.error ?? vault.error;
  if (error) {
    return (
      <Gate title="Keelyard could not start">
        <ErrorNotice error={error} />
        <p className="muted centred">Once that is put right, close this window and start Keelyard again.</p>
        <DiagnosticsButton />
      </Gate>
    );
  }
  if (!vault.data || !info.data) {
    return (
      <div className="gate late">
        <Waiting>Opening the vault. Your keychain may ask for permission.</Waiting>
      </div>
    );
  }
  const notice = info.data.notice;
  return (
    <div className="frame">
      {notice && (
        <p className="banner" role="note" title={notice}>
          <Info />
          <span className="clip">{notice}</span>
        </p>
      )}
      {vault.data.unlocked && <Interrupted />}
      {vault.data.unlocked ? <Shell /> : <VaultGate status={vault.data} />}
    </div>
  );
}

class CrashBoundary extends Component<{ children: ReactNode }, { error: AppError | null }> {
  override state = { error: null };

  static getDerivedStateFromError(cause: unknown) {
    return { error: asAppError(cause) };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Gate title="This screen could not be shown">
        <ErrorNotice error={this.state.error} />
        <Button variant="primary" onClick={() => location.reload()}>
          Reload
        </Button>
        <DiagnosticsButton />
      </Gate>
    );
  }
}
