//! How a screen looks: what axe-core says of it, and screenshots, in both themes.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use keelyard_testbed::eventually;
use serde_json::json;

use super::Window;
use super::computer::succeed;

const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/node_modules/axe-core/axe.min.js");
/// A small laptop, and a wide screen.
const SIZES: [(u32, u32); 2] = [(1024, 700), (1440, 860)];

impl Window<'_> {
    /// Audits the screen, and saves it if `KEELYARD_SCREENSHOTS` names a folder. Leaves it as it was.
    pub fn screenshot(&self, name: &str) {
        let found = self.audit();
        self.barriers.borrow_mut().extend(found.iter().map(|text| format!("{name}, {text}")));
        if screenshot_folder().is_none() {
            return;
        }
        let before = self.size();
        for (width, height) in SIZES {
            self.resize(width, height);
            for theme in ["light", "dark"] {
                self.set_theme(theme);
                self.save_picture(&format!("{name}.{theme}.{width}"));
            }
        }
        self.set_theme("");
        self.resize(before.0, before.1);
    }

    /// What axe-core calls serious or critical, each as "THEME: RULE: details".
    pub fn audit(&self) -> Vec<String> {
        if self.script("return typeof looks", Vec::new()) == json!("undefined") {
            self.script(&fs::read_to_string(AXE).expect("run `npm ci` in ui"), Vec::new());
            self.script(include_str!("looks.js"), Vec::new());
        }
        let audit = "looks.audit().catch((error) => [`axe-core failed: ${error}`]).then(arguments[0])";
        serde_json::from_value(self.script_until_done(audit, Vec::new())).unwrap()
    }

    fn set_theme(&self, theme: &str) {
        self.script("looks.setTheme(arguments[0])", vec![json!(theme)]);
    }

    /// The window's size, which is more than the page's where there is a menu bar.
    fn size(&self) -> (u32, u32) {
        let window = self.window_named("^Keelyard$");
        let geometry =
            succeed(self.computer.command("xdotool").args(["getwindowgeometry", "--shell", &window]));
        let read = |key| geometry.lines().find_map(|line| line.strip_prefix(key)?.parse().ok()).unwrap();
        (read("WIDTH="), read("HEIGHT="))
    }

    pub fn resize(&self, width: u32, height: u32) {
        let window = self.window_named("^Keelyard$");
        let size = [width, height].map(|side| side.to_string());
        self.xdotool(&["windowmove", &window, "0", "0", "windowsize", &window, &size[0], &size[1]]);
        eventually("the new size", || {
            (self.script("return innerWidth", Vec::new()) == json!(width)).then_some(())
        });
        self.await_paint();
    }

    /// Saves the window as it is, if `KEELYARD_SCREENSHOTS` names a folder.
    pub fn save_picture(&self, name: &str) {
        if screenshot_folder().is_some() {
            self.await_paint();
            self.capture(&self.window_named("^Keelyard$"), name);
        }
    }

    fn await_paint(&self) {
        self.script_until_done(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))",
            Vec::new(),
        );
    }

    /// WebKitWebDriver's own screenshot never returns without compositing.
    pub(super) fn capture(&self, window: &str, name: &str) {
        let Some(folder) = screenshot_folder() else { return };
        let mut import = Command::new("import");
        import.envs(self.computer.display().env());
        // The quickest compression.
        succeed(
            import
                .args(["-silent", "-quality", "10", "-window", window])
                .arg(folder.join(format!("{name}.png"))),
        );
    }
}

fn screenshot_folder() -> Option<PathBuf> {
    let folder = PathBuf::from(env::var_os("KEELYARD_SCREENSHOTS")?);
    fs::create_dir_all(&folder).unwrap();
    Some(folder)
}
