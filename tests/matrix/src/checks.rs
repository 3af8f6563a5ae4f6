//! Assertions that the providers' tests share.

use keelyard_model::{Error, Operation, OperationState};

#[track_caller]
pub fn succeeded(operation: Operation) -> Operation {
    assert_eq!(operation.state, OperationState::Succeeded, "{:?}", operation.error);
    operation
}

#[track_caller]
pub fn failed(operation: &Operation) -> &Error {
    assert_eq!(operation.state, OperationState::Failed);
    operation.error.as_ref().unwrap()
}

#[track_caller]
pub fn mentions(error: &Error, words: &str) {
    says(&error.to_string(), words);
}

#[track_caller]
pub fn says(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in: {text}");
}

#[track_caller]
pub fn one_mentions(sentences: &[String], words: &[&str]) {
    let has_all = |sentence: &String| words.iter().all(|word| sentence.contains(word));
    assert!(sentences.iter().any(has_all), "no {words:?} in: {sentences:?}");
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}
