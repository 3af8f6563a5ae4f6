//! How a screen looks: what axe-core says of it, and screenshots, in both themes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use keelyard_testbed::eventually;
use serde_json::json;

use super::Window;
use super::computer::succeed;

const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/node_modules/axe-core/axe.min.js");
/// A small laptop, and a wide screen.
const SIZES: [(u32, u32); 2] = [(1024, 700), (1440, 860)];

/// GTK reads its theme only as it starts, so this switches the style sheets' own dark rules on or off.
const THEME: &str = "
    const [theme, done] = arguments;
    window.darkRules ??= [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules])
        .filter((rule) => rule.media?.mediaText.includes('prefers-color-scheme'));
    const media = { light: 'not all', dark: 'all' }[theme] ?? '(prefers-color-scheme: dark)';
    for (const rule of darkRules) rule.media.mediaText = media;
    document.documentElement.style.colorScheme = theme;
    for (const animation of document.getAnimations()) {
        if (animation.effect.getComputedTiming().endTime < 500) animation.finish();
    }
    done();
";

/// Only contrast depends on the theme.
const AUDIT: &str = "
    const [theme, done] = arguments;
    const only = theme === 'dark' ? { runOnly: ['color-contrast'] } : {};
    axe.run(document, { resultTypes: ['violations'], preload: false, ...only }).then(
        ({ violations }) => done(violations
            .filter(({ impact }) => impact === 'serious' || impact === 'critical')
            .flatMap(({ id, nodes }) => nodes.slice(0, 5).map((node) =>
                `${id}: ${node.html.slice(0, 160)} ${node.failureSummary.replaceAll('\\n', ' ').slice(0, 300)}`))),
        (error) => done([`axe-core failed: ${error}`]));
";

impl Window<'_> {
    /// Audits the screen, and saves it if `KEELYARD_SCREENSHOTS` names a folder.
    pub fn screenshot(&self, name: &str) {
        if let Some(folder) = screenshot_folder() {
            self.save_sizes(&folder, name);
        }
        if self.script("return typeof axe", Vec::new()) == json!("undefined") {
            self.script(&fs::read_to_string(AXE).expect("run `npm ci` in ui"), Vec::new());
        }
        self.in_both_themes(|theme| {
            let found: Vec<String> =
                serde_json::from_value(self.script_until_done(AUDIT, vec![json!(theme)])).unwrap();
            self.barriers.borrow_mut().extend(found.iter().map(|text| format!("{name}, {theme}: {text}")));
        });
    }

    fn in_both_themes(&self, look: impl Fn(&str)) {
        for theme in ["light", "dark"] {
            self.script_until_done(THEME, vec![json!(theme)]);
            look(theme);
        }
        self.script_until_done(THEME, vec![json!("")]);
    }

    fn save_sizes(&self, folder: &Path, name: &str) {
        let window = self.window_named("^Keelyard$");
        for (width, height) in SIZES {
            self.xdotool(&["windowmove", &window, "0", "0"]);
            self.xdotool(&["windowsize", &window, &width.to_string(), &height.to_string()]);
            eventually("the new size", || {
                (self.script("return innerWidth", Vec::new()) == json!(width)).then_some(())
            });
            self.in_both_themes(|theme| {
                let painted = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))";
                self.script_until_done(painted, Vec::new());
                self.capture(&window, &folder.join(format!("{name}.{theme}.{width}.png")));
            });
        }
    }

    /// WebKitWebDriver's own screenshot never returns without compositing.
    pub(super) fn capture(&self, window: &str, file: &Path) {
        let mut import = Command::new("import");
        import.envs(self.computer.display().env());
        // The quickest compression.
        succeed(import.args(["-silent", "-quality", "10", "-window", window]).arg(file));
    }
}

pub(super) fn screenshot_folder() -> Option<PathBuf> {
    let folder = PathBuf::from(env::var_os("KEELYARD_SCREENSHOTS")?);
    fs::create_dir_all(&folder).unwrap();
    Some(folder)
}
