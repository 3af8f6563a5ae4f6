mod changes;
mod details;
mod drains;
mod edits;
mod secrets;
mod support;
mod yaml;
