//! Commands and terminals on other machines, with their host keys checked.
