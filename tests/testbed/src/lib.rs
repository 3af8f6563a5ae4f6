//! Real control planes, a real keychain and a real display for tests.
