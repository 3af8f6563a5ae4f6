//! The field names and types in the JSON of the commands that ask a cluster or a cloud.

mod clouds;
mod clusters;
