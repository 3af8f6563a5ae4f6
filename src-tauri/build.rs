use tauri_build::{AppManifest, Attributes};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The pages are embedded in the program.
    println!("cargo::rerun-if-changed=ui/dist");
    // Naming the commands puts them under the capability in tauri.conf.json.
    let manifest = AppManifest::new().commands(&["call", "subscribe"]);
    Ok(tauri_build::try_build(Attributes::new().app_manifest(manifest))?)
}
