//! XPaths that find things the way a user does: by their words. Paths are joined with `+`.

fn literal(text: &str) -> String {
    assert!(!(text.contains('"') && text.contains('\'')), "XPath cannot quote {text}");
    if text.contains('"') { format!("'{text}'") } else { format!("\"{text}\"") }
}

pub const PAGE: &str = "//main";
pub const SIDEBAR: &str = "//nav[@aria-label='Main']";
pub const DIALOG: &str = "//*[@role='dialog']";
pub const TOASTS: &str = "//*[@class='toasts']";

/// Whatever has exactly these words.
pub fn exactly(tag: &str, words: &str) -> String {
    format!("//{tag}[normalize-space()={}]", literal(words))
}

pub fn named(label: &str) -> String {
    format!("//*[@aria-label={}]", literal(label))
}

/// A button, by its words or by those of one of its parts.
pub fn button(words: &str) -> String {
    format!("//button[descendant-or-self::*[normalize-space()={0}] or @aria-label={0}]", literal(words))
}

pub fn field(label: &str) -> String {
    let label = literal(label);
    format!(
        "//*[self::input or self::textarea or self::select][@aria-label={label} or @id=//label[.={label}]/@for]"
    )
}

/// The help or the error under a field.
pub fn note_of(label: &str) -> String {
    format!("//*[@id={}/@aria-describedby]", field(label))
}

/// A checkbox or a radio button.
pub fn choice(words: &str) -> String {
    format!("//label[descendant-or-self::*[normalize-space()={}]]/input", literal(words))
}

/// The row of a table or a list that has a part with exactly these words.
pub fn row(list: &str, words: &str) -> String {
    format!("{}//*[self::tr or self::li][.{}]", named(list), exactly("*", words))
}

/// The value beside a title in a list of facts.
pub fn fact(title: &str) -> String {
    exactly("dt", title) + "/following-sibling::dd"
}
