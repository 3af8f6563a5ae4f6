//! The audit that every screenshot runs: it reports what is wrong, and only that.

use serde_json::json;

use crate::support::find::{DIALOG, PAGE};
use crate::support::{Computer, Window, alone};

/// Puts words of this colour on the page, in place of the last ones.
const PLANT: &str = "
    document.getElementById('planted')?.remove();
    const words = Object.assign(document.createElement('p'), { id: 'planted', textContent: 'Planted words' });
    words.style.color = arguments[0];
    document.querySelector('.page-body').append(words);
";

#[test]
fn planted_faults_are_reported_in_their_theme() {
    let _turn = alone();
    let computer = Computer::with_keychain();
    let window = computer.launch();
    window.see(PAGE, "No contexts in KUBECONFIG");
    assert_eq!(rules_broken(&window), [""; 0]);

    window.script(PLANT, vec![json!("#b0b0b0")]);
    assert_eq!(rules_broken(&window), ["light: color-contrast"]);
    window.script(PLANT, vec![json!("#505050")]);
    assert_eq!(rules_broken(&window), ["dark: color-contrast"]);
    window.script("planted.replaceChildren(document.createElement('button'))", Vec::new());
    assert_eq!(rules_broken(&window), ["light: button-name"]);

    // A fault that has gone once axe-core has seen it was a passing state.
    let mend = "const run = axe.run;
                axe.run = (...given) => run(...given).finally(() => { axe.run = run; planted.remove(); });";
    window.script(mend, Vec::new());
    assert_eq!(rules_broken(&window), [""; 0]);

    window.keys(&["ctrl+k"]);
    window.wait_for(DIALOG);
    let state = || {
        let script = "return [document.activeElement.outerHTML, getComputedStyle(document.body).color,
                              innerWidth, innerHeight]";
        window.script(script, Vec::new())
    };
    let before = state();
    window.screenshot("palette-first-start");
    assert_eq!(state(), before);
    window.quit();
}

fn rules_broken(window: &Window) -> Vec<String> {
    window.audit().iter().map(|fault| fault.split(": ").take(2).collect::<Vec<_>>().join(": ")).collect()
}
