//! Both wizards by key presses alone. Scripts only read where the focus is.

use keelyard_clouds::HetznerLab;
use keelyard_testbed::{ControlPlane, eventually};
use serde_json::json;

use crate::support::find::{DIALOG, PAGE, button, choice, exactly, fact, field, named, note_of, row};
use crate::support::kubeconfigs::{Context, kubeconfig};
use crate::support::{Computer, Window, alone};

/// Whether the focus is at a path, whether it can be seen there, and a number that tells elements apart.
const FOCUS: &str = "
    const focused = document.activeElement;
    const found = document.evaluate(arguments[0], document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const matches = Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
    const hasRing = [focused, focused.closest('tr')].some((it) => it && getComputedStyle(it).outlineStyle !== 'none');
    const { x, y, width, height } = focused.getBoundingClientRect();
    const isUncovered = focused.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    window.seenFocused ??= [];
    if (!seenFocused.includes(focused)) seenFocused.push(focused);
    return [matches.includes(focused), hasRing && isUncovered, seenFocused.indexOf(focused), focused.outerHTML.slice(0, 200)];
";
const MOST_TABS: usize = 40;

struct Focus {
    is_there: bool,
    is_visible: bool,
    element: u64,
    html: String,
}

struct Keyboard<'a>(&'a Window<'a>);

impl Keyboard<'_> {
    fn focus(&self, path: &str) -> Focus {
        let (is_there, is_visible, element, html) =
            serde_json::from_value(self.0.script(FOCUS, vec![json!(path)])).unwrap();
        Focus { is_there, is_visible, element, html }
    }

    #[track_caller]
    fn expect_at(&self, path: &str) {
        let mut last = String::new();
        eventually(&format!("a visible focus at {path}"), || {
            let Focus { is_there, is_visible, html, .. } = self.focus(path);
            if html != last {
                println!("The focus is on {html}");
                last = html;
            }
            (is_there && is_visible).then_some(())
        });
    }

    /// Presses a key, and waits for the focus to arrive.
    #[track_caller]
    fn press(&self, key: &str, then_at: &str) {
        self.0.keys(&[key]);
        self.expect_at(then_at);
    }

    /// Repeats a key until the focus is at the path. Every stop on the way must show it.
    #[track_caller]
    fn walk(&self, key: &str, path: &str) {
        self.0.wait_for(path);
        let mut focus = self.focus(path);
        for _ in 0..MOST_TABS {
            if focus.is_there {
                return;
            }
            self.0.keys(&[key]);
            focus = eventually(&format!("{key} to lead from {} to a visible focus", focus.html), || {
                Some(self.focus(path)).filter(|next| next.element != focus.element && next.is_visible)
            });
        }
        panic!("{key} does not lead to {path}");
    }

    /// Tabs to a field, and types over what it holds.
    #[track_caller]
    fn fill(&self, path: &str, text: &str) {
        self.walk("Tab", path);
        self.0.keys(&["ctrl+a"]);
        self.0.type_text(text);
        eventually(&format!("{text:?} in {path}"), || (self.0.wait_for(path) == text).then_some(()));
    }

    #[track_caller]
    fn jump_to(&self, screen: &str) {
        self.0.keys(&["ctrl+k"]);
        self.0.wait_for(DIALOG);
        self.0.type_line(screen);
        self.0.wait_for(&exactly("h1", screen));
    }

    /// Presses Return once the page can go on.
    #[track_caller]
    fn go_on(&self, then_at: &str) {
        self.0.wait_for(&format!("{PAGE}//button[@type='submit'][not(@disabled or @aria-disabled)]"));
        self.press("Return", then_at);
    }
}

#[test]
fn clusters_are_connected_by_keyboard() {
    let _turn = alone();
    let plane = ControlPlane::shared();
    let computer = Computer::with_keychain();
    computer.write("downloads/token", plane.admin_token());
    let contexts = ["north", "south"].map(|name| Context::of(name, plane, json!({ "tokenFile": "token" })));
    let file = computer.write("downloads/config.yaml", &kubeconfig(&contexts));
    let window = computer.launch();
    let keyboard = Keyboard(&window);

    keyboard.jump_to("Connect a cluster");
    keyboard.expect_at(&choice("This computer"));
    keyboard.walk("Right", &choice("Pasted text"));
    keyboard.fill(&field("Kubeconfig"), "see the file");
    window.keys(&["ctrl+Return"]);
    window.see("//*[@role='alert']", "is not a kubeconfig");
    keyboard.press("shift+Tab", &choice("Pasted text"));
    keyboard.press("Left", &choice("A file"));
    window.keys(&["Return"]);
    window.choose_file("kubeconfig", &file);

    window.see(PAGE, "2 waiting for consent");
    let review = button("Review 2 for consent…");
    keyboard.press("Tab", &review);
    keyboard.press("Return", &format!("{DIALOG}{}", button("Cancel")));
    window.screenshot("connect-review-all");
    keyboard.press("Escape", &review);
    for name in ["north", "south"] {
        keyboard.walk("Tab", &(row("Contexts", name) + &button("Allow and test")));
        keyboard.press("space", &choice(name));
        window.see(&row("Contexts", name), "Works");
    }

    keyboard.go_on(&field("Labels for all of them"));
    keyboard.walk("Tab", &button("Back"));
    keyboard.press("Return", &named("Tick all"));
    keyboard.go_on(&field("Labels for all of them"));
    keyboard.fill(&field("Name for north"), "oslo");
    keyboard.fill(&field("Labels for south"), "a=1 b=2");
    keyboard.walk("Tab", &button("Save 2 clusters"));
    keyboard.press("Return", &format!("{}[@aria-invalid='true']", field("Labels for south")));
    window.screenshot("connect-names-refused");
    keyboard.fill(&field("Labels for south"), "env=prod");
    window.keys(&["Return"]);
    window.see_in_fleet("south", "env=prod");
    assert_eq!(computer.cluster_names(), ["oslo", "south"]);
    window.quit();
}

#[test]
fn a_cloud_cluster_is_planned_and_a_local_one_created_by_keyboard() {
    let _turn = alone();
    let Some(lab) = HetznerLab::start() else { return };
    let mut computer = Computer::with_keychain();
    computer.set_variable("KEELYARD_K3S_MIRROR", &lab.mirror());
    let window = computer.launch();
    let keyboard = Keyboard(&window);

    keyboard.jump_to("Create a cluster");
    keyboard.expect_at(&choice("This computer"));
    keyboard.walk("Down", &choice("Hetzner Cloud"));
    keyboard.go_on(&field("Name"));
    keyboard.fill(&field("Name"), "Not a name");
    add_an_account(&keyboard, lab.endpoint(), &lab.token());
    keyboard.walk("Tab", &field("Labels"));
    keyboard.go_on(&format!("{}[@aria-invalid='true']", field("Name")));
    keyboard.fill(&field("Name"), "shop");
    keyboard.go_on(&(named("Pool 1") + &field("Pool name")));

    describe_a_pool(&keyboard);
    keyboard.go_on(&field("API access"));
    keyboard.fill(&field("Allowed addresses"), &format!("{}/32", lab.host_address()));
    keyboard.go_on(&field("k3s version"));
    // Return goes on from a drop-down list too. The review then takes the focus, so one too many orders nothing.
    keyboard.go_on(&format!("{PAGE}//form/div[.{}]", named("Plan")));
    window.see(&fact("Monthly price"), "€");
    let yaml = window.see("//pre", "name: shop");
    assert!(yaml.contains("name: batch") && yaml.contains("cpx22"), "{yaml}");
    let order = format!("{}[not(@disabled)]", button("Create cluster"));
    window.wait_for(&order);
    window.keys(&["Return"]);
    keyboard.walk("Tab", &order);
    window.screenshot("create-review-by-keyboard");
    assert!(lab.simulator().resources().is_empty());

    create_a_local_cluster(&keyboard);
    assert_eq!(computer.cluster_names(), ["demo"]);
    window.quit();
}

fn add_an_account(keyboard: &Keyboard, endpoint: &str, token: &str) {
    let (window, add) = (keyboard.0, button("Add an account…"));
    let in_dialog = format!("{DIALOG}//input");
    keyboard.walk("Tab", &add);
    keyboard.press("Return", &in_dialog);
    keyboard.press("Escape", &add);
    keyboard.press("space", &in_dialog);
    for (label, text) in [("Account name", "main"), ("API token", token), ("API address", endpoint)] {
        keyboard.fill(&field(label), text);
    }
    keyboard.press("Return", &add);
    window.see(&field("Location"), "fsn1");
}

fn describe_a_pool(keyboard: &Keyboard) {
    let window = keyboard.0;
    let third = |path: String| named("Pool 3") + &path;
    let (add, types) = (button("Add a pool"), named("Machine types"));
    keyboard.walk("Tab", &add);
    keyboard.press("Return", &third(field("Pool name")));
    keyboard.walk("Tab", &button("Remove pool 3"));
    keyboard.press("Return", &add);
    keyboard.press("Return", &third(field("Pool name")));
    keyboard.fill(&third(field("Pool name")), "batch");
    keyboard.fill(&third(field("Machines")), "3");

    let (opener, filter) =
        (third(exactly("label", "Machine type") + "/../button"), field("Filter by name or kind"));
    keyboard.walk("Tab", &opener);
    keyboard.press("Return", &filter);
    keyboard.press("Escape", &opener);
    keyboard.press("Return", &filter);
    keyboard.walk("Down", &format!("{types}{}", button("cpx22")));
    window.screenshot("create-types-by-keyboard");
    keyboard.press("Return", &opener);
    window.see(&opener, "cpx22");

    // A fault in a part that is folded away opens it.
    let taints = third(field("Taints"));
    keyboard.walk("Tab", &third(button("Advanced")));
    window.keys(&["space"]);
    keyboard.fill(&taints, "gpu");
    keyboard.walk("shift+Tab", &third(button("Advanced")));
    window.keys(&["space"]);
    window.wait_until_gone(&taints);
    keyboard.walk("Tab", &button("Continue"));
    keyboard.go_on(&format!("{taints}[@aria-invalid='true']"));
    window.screenshot("create-pool-refused");
    keyboard.fill(&taints, "gpu=true:NoSchedule");
}

fn create_a_local_cluster(keyboard: &Keyboard) {
    let window = keyboard.0;
    keyboard.jump_to("Create a cluster");
    // The draft that was left is offered first.
    keyboard.expect_at(&choice("Hetzner Cloud"));
    keyboard.walk("Up", &choice("This computer"));
    keyboard.go_on(&field("Name"));
    keyboard.fill(&field("Name"), "demo");
    keyboard.fill(&field("API port"), "80");
    keyboard.walk("Tab", &button("Continue"));
    keyboard.go_on(&field("API port"));
    window.see(&note_of("API port"), "from 1024 to 65535");
    window.keys(&["ctrl+a", "BackSpace"]);
    keyboard.go_on(&format!("{PAGE}//form/div[.{}]", named("Plan")));
    keyboard.walk("Tab", &format!("{}[not(@disabled)]", button("Create cluster")));
    keyboard.press("Return", &button("Open demo"));
    window.keys(&["Return"]);
    window.wait_for(&exactly("h1", "demo"));
}
