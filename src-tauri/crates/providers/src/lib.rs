//! The places where Keelyard creates clusters.
