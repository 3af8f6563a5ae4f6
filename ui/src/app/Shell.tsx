import { useEffect, useState } from "react";
import { ConcernHost } from "../attention/ConcernHost";
import { SignInHost } from "../cluster/SignInDialog";
import { lazily } from "../components/lazily";
import { isDialogOpen } from "../desktop/unsaved";
import { Home } from "../fleet/Home";
import { useDesktopEvent } from "../ipc";
import { NameHost } from "../marks/NameHost";
import { LockHost } from "./LockHost";
import { navigate, useRoute } from "./navigation";
import { Palette } from "./Palette";
import { Sidebar } from "./Sidebar";

// Only the fleet is needed for the first paint.
const Accounts = lazily(() => import("../accounts/Accounts").then((it) => it.Accounts));
const Attention = lazily(() => import("../attention/AttentionScreen").then((it) => it.AttentionScreen));
const ClusterPage = lazily(() => import("../cluster/ClusterPage").then((it) => it.ClusterPage));
const Connect = lazily(() => import("../connect/Connect").then((it) => it.Connect));
const Create = lazily(() => import("../create/Create").then((it) => it.Create));
const Forwards = lazily(() => import("../pods/Forwards").then((it) => it.Forwards));
const Operations = lazily(() => import("../operations/Operations").then((it) => it.Operations));
const Resources = lazily(() => import("../resources/Resources").then((it) => it.Resources));
const Vault = lazily(() => import("../vault/Vault").then((it) => it.Vault));

export function Shell() {
  const [paletteOpen, setPaletteOpen] = useState(false);
  useDesktopEvent((event) =>
    setPaletteOpen(event.kind === "chosen" && event.choice === "jump" && !isDialogOpen()),
  );
  useEffect(() => {
    // The menu would take a moment, and what is typed next would miss the palette.
    function onKeyDown(event: KeyboardEvent) {
      if (event.defaultPrevented || event.key.toLowerCase() !== "k" || !(event.ctrlKey || event.metaKey))
        return;
      event.preventDefault();
      const dialogOpen = isDialogOpen();
      setPaletteOpen((open) => !open && !dialogOpen);
    }
    addEventListener("keydown", onKeyDown);
    return () => {
      removeEventListener("keydown", onKeyDown);
      // Locking the vault ends whatever was half done, such as an import.
      navigate({ screen: "fleet" });
    };
  }, []);

  return (
    <div className="shell">
      <Sidebar onSearch={() => setPaletteOpen(true)} />
      <main className="page">
        <Screen />
      </main>
      {paletteOpen && <Palette onClose={() => setPaletteOpen(false)} />}
      <SignInHost />
      <NameHost />
      <LockHost />
      <ConcernHost />
    </div>
  );
}

function Screen() {
  const { route, visit } = useRoute();
  switch (route.screen) {
    case "fleet":
      return <Home />;
    case "connect":
      return <Connect key={visit} {...route} />;
    case "create":
      return <Create key={visit} {...route} />;
    case "cluster":
      return <ClusterPage key={route.id} {...route} />;
    case "resources":
      return <Resources key={visit} view={route.view} />;
    case "attention":
      return <Attention />;
    case "forwards":
      return <Forwards />;
    case "operations":
      return <Operations {...route} />;
    case "accounts":
      return <Accounts {...route} />;
    case "vault":
      return <Vault />;
  }
}
