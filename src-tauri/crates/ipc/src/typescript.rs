//! Writes the TypeScript side of the command list.

use std::collections::BTreeMap;

use keelyard_model::{AppEvent, Error};
use ts_rs::{Config, TS, TypeVisitor};

/// The content of `ui/src/ipc/generated.ts`.
pub fn typescript() -> String {
    let mut writer = Writer {
        config: Config::new().with_large_int("number"),
        types: BTreeMap::new(),
        commands: String::new(),
    };
    writer.visit::<Error>();
    writer.visit::<AppEvent>();
    writer.visit::<crate::DesktopEvent>();
    crate::commands::describe(&mut writer);
    let types: String = writer.types.into_values().collect();
    format!(
        "// Generated from the keelyard-ipc crate by `cargo xtask ipc`. Do not edit.\n\n\
         {types}export type Commands = {{\n{}}};\n",
        writer.commands
    )
}

pub(crate) struct Writer {
    config: Config,
    types: BTreeMap<String, String>,
    commands: String,
}

impl Writer {
    /// Also declares the type, and all that it mentions.
    pub(crate) fn name_of<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }

    pub(crate) fn command(&mut self, name: &str, docs: &[&str], args: &[(&str, String)], reply: &str) {
        if !docs.is_empty() {
            self.commands += &format!("  /**{} */\n", docs.concat());
        }
        let fields: Vec<_> = args.iter().map(|(name, kind)| format!("{name}: {kind}")).collect();
        let args = if args.is_empty() {
            "Record<string, never>".into()
        } else {
            format!("{{ {} }}", fields.join("; "))
        };
        self.commands += &format!("  {name}: {{ args: {args}; reply: {reply} }};\n");
    }
}

impl TypeVisitor for Writer {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only our own types have a path; the others are built into TypeScript.
        if T::output_path().is_some() {
            let declaration =
                format!("{}export {}\n\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            if self.types.insert(T::ident(&self.config), declaration).is_some() {
                return;
            }
        }
        T::visit_generics(self);
        T::visit_dependencies(self);
    }
}
